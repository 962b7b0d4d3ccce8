{# In: the catalog. Out: each item's label. One that several items share has the item added. #}
SELECT
    item,
    CASE
        WHEN label IS NULL THEN item
        WHEN count(*) OVER (PARTITION BY label) > 1 THEN label || ' (' || item || ')'
        ELSE label
    END AS label
FROM (SELECT DISTINCT item, label FROM {{ catalog }})
