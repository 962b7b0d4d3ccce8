{# In: the baskets. Out: a row per basket and item, with the number of items that follow it. #}
SELECT code, size - place - 1 AS n_after
FROM (SELECT size(items) AS size, posexplode(items) AS (place, code) FROM {{ scratch }}.{{ table }})
