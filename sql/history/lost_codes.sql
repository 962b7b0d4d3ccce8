{# In: itemsets by name. Out: each with a code for each item, which is that item's in that segment. #}
SELECT segment, items, list(code ORDER BY place) AS codes
FROM (
    SELECT *, CAST(dense_rank() OVER (ORDER BY segment, item) AS INTEGER) AS code
    FROM (SELECT *, unnest(items) AS item, generate_subscripts(items, 1) AS place FROM itemsets)
)
GROUP BY ALL
