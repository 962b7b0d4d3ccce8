{# In: the `paths` of Parquet files, as SQL, and the name of a column that is $hidden.
   Out: a row for each file, with a digest of its columns and their types. Only footers are read. #}
SELECT
    file_name AS file,
    md5(string_agg(
        CAST((name, type, num_children, repetition_type, logical_type, duckdb_type) AS VARCHAR),
        ';' ORDER BY column_id
    ) FILTER (WHERE column_id > 0)) AS digest,
    bool_or(lower(name) = $hidden) AS hides_index
FROM parquet_schema([{{ paths | join(", ") }}])
GROUP BY file_name
