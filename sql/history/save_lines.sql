{# In: the lines. Out: what a recount needs of them. #}
SELECT
    {{ "CAST(segment AS STRING)" if lines.segmented else "''" }} AS segment,
    {{ lines.basket_key | join(", ") }},
    CAST(item AS STRING) AS item
FROM {{ lines.sql }}
WHERE item IS NOT NULL AND {{ lines.has_key }}
