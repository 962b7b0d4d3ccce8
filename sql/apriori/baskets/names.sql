{# In: the numbered items, and some `chosen` ones. Out: their names in order, each with its `places` among the chosen. #}
SELECT name, array_agg(place) AS places
FROM {{ scratch }}.items
JOIN chosen USING (number)
GROUP BY name
ORDER BY name
