{# In: a loaded table, and its $name. Out: a row per source that still has all its rows there. #}
SELECT source_file, digest, n_rows
FROM {{ schema }}.loads
LEFT JOIN (SELECT source_file, count(*) AS n_found FROM {{ table }} GROUP BY ALL) USING (source_file)
WHERE table_name = $name AND n_rows = coalesce(n_found, 0)
