{# In: a loaded table, and its $name. Out: its rows of `loads`, each with the rows that it has now. #}
SELECT loads.* EXCLUDE (table_name), coalesce(n_found_rows, 0) AS n_found_rows
FROM {{ schema }}.loads
LEFT JOIN (
    SELECT source_file, count(*) AS n_found_rows FROM {{ table }} GROUP BY ALL
) USING (source_file)
WHERE table_name = $name
ORDER BY loaded_at, source_file
