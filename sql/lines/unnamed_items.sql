{# In: the catalog. Out: one row, on the items that have no label. #}
SELECT
    count(DISTINCT item) AS n_items,
    count(DISTINCT item) FILTER (WHERE label IS NULL) AS n_unnamed,
    min(item) FILTER (WHERE label IS NULL) AS example
FROM {{ catalog }}
