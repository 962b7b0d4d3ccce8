{# In: the numbered items. Out: a row per segment, in order, with its lines that belong to no basket. #}
SELECT CAST(segment AS STRING) AS segment_name, CAST(sum(n_rows - n_lines) AS BIGINT) AS n_lines_without_key
FROM {{ scratch }}.items
GROUP BY segment_id, segment
ORDER BY segment_id
