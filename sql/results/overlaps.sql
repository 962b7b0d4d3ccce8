{# In: the lines, $items and $segment. Out: how many baskets hold exactly each choice of the items. #}
SELECT items, count(*) AS count
FROM (
    SELECT list_sort(list_distinct(
        list(CASE WHEN list_contains($items, CAST(item AS VARCHAR)) THEN CAST(item AS VARCHAR) END)
    )) AS items
    FROM {{ lines.sql }}
    WHERE {{ lines.has_key }}
        AND {{ "CAST(segment AS VARCHAR)" if lines.segmented else "''" }} IS NOT DISTINCT FROM $segment::VARCHAR
    GROUP BY {{ lines.key | join(", ") }}
)
GROUP BY items
