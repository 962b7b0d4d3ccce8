{# In: the lines and the segments. Out: the item with the highest support, for a message. #}
SELECT name, count, n_baskets
FROM (
    SELECT of_segment, CAST(item AS STRING) AS name, count(*) AS count
    FROM (
        SELECT DISTINCT
            {{ "segment" if lines.segmented else "''" }} AS of_segment, {{ lines.key | join(", ") }}, item
        FROM {{ lines.sql }}
        WHERE item IS NOT NULL AND {{ lines.has_key }}
    )
    GROUP BY of_segment, item
)
JOIN segments ON segment_name IS NOT DISTINCT FROM CAST(of_segment AS STRING)
ORDER BY count / n_baskets DESC, count DESC, name
LIMIT 1
