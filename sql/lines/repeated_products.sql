{# In: the distinct rows of the products. Out: a list of the items that have several, or NULL. #}
SELECT list(item ORDER BY item)
FROM (SELECT item FROM {{ products }} GROUP BY item HAVING count(*) > 1)
