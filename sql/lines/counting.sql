{# In: the judged lines. Out: those of baskets that count. A line that was left out has no item. #}
SELECT * {{ spell.without("left_out, item") }}, CASE WHEN left_out IS NULL THEN item END AS item
FROM {{ judged }}
WHERE left_out IS NULL OR left_out NOT IN ('returns', 'too_large')
