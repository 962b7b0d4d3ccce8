{# In: the $name of a table or view in a $catalog. Out: its columns, or no rows if there is none. #}
SELECT column_name, data_type
FROM duckdb_columns()
WHERE database_name = $catalog AND schema_name = 'main' AND lower(table_name) = lower($name)
ORDER BY column_index
