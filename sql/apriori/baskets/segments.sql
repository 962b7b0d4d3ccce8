{# In: the lines. Out: a row per segment, with its baskets and the lines that belong to none. #}
SELECT
    segment_name,
    count(*) FILTER (WHERE has_key) AS n_baskets,
    count(*) FILTER (WHERE has_key AND n_items = 0) AS n_empty_baskets,
    CAST(coalesce(sum(n_lines) FILTER (WHERE NOT has_key), 0) AS BIGINT) AS n_lines_without_key
FROM (
    SELECT
        {{ "CAST(segment AS STRING)" if lines.segmented else "''" }} AS segment_name,
        {{ lines.has_key }} AS has_key,
        count(*) AS n_lines,
        count(item) AS n_items
    FROM {{ lines.sql }}
    GROUP BY {{ lines.key | join(", ") }}
)
GROUP BY segment_name
ORDER BY segment_name NULLS LAST
