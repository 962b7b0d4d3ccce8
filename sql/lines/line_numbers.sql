{# In: the lines, and their `key`. Out: one row, with how many baskets have the items 1 to n. #}
SELECT count(*) AS n_baskets, count(*) FILTER (WHERE low = 1 AND high = n_items) AS n_numbered
FROM (
    SELECT min(number) AS low, max(number) AS high, count(DISTINCT number) AS n_items
    FROM (SELECT {{ key }}, TRY_CAST(item AS BIGINT) AS number FROM {{ lines }})
    GROUP BY {{ key }}
)
