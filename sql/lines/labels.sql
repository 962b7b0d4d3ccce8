{# In: the catalog. Out: each item's label. One that could name another item has the item added. #}
{% set label, item = ("lower(label)", "lower(item)") if ignore_case else ("label", "item") %}
SELECT
    item,
    CASE
        WHEN label IS NULL THEN item
        WHEN count(*) OVER (PARTITION BY {{ label }}) > 1
            OR ({{ label }} != {{ item }} AND {{ label }} IN (SELECT {{ item }} FROM {{ catalog }}))
        THEN label || ' (' || item || ')'
        ELSE label
    END AS label
FROM (SELECT DISTINCT item, label FROM {{ catalog }})
