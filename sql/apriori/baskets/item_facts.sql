{# In: the numbered items. Out: what Python needs of them, in order. #}
SELECT
    segment_id,
    n_lines,
    CAST(item IS NOT NULL AS TINYINT) AS is_item,
    CAST(adds_to_size AS TINYINT) AS adds_to_size
FROM {{ scratch }}.items
ORDER BY number
