{# In: distinct ids. Out: a row for each stretch of `width` numbers that has some of them. #}
SELECT min(id) AS first_id, max(id) AS last_id, count(*) <= max(id) - min(id) AS has_gaps
FROM {{ ids }}
GROUP BY id // {{ width }}
ORDER BY first_id
