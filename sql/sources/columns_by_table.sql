{# In: the SQL of `tables`. Out: a row per table or view of the user's own, with the names of its
   columns and its `n_rows`, which a view does not know. #}
SELECT short_name, list(column_name ORDER BY column_index) AS names, max(estimated_size) AS n_rows
FROM ({{ tables }}) AS own
JOIN duckdb_columns() AS part ON (part.database_name, part.schema_name, part.table_name) = (catalog, schema, name)
LEFT JOIN duckdb_tables() USING (table_oid)
WHERE is_nearby
GROUP BY short_name
ORDER BY n_rows DESC NULLS LAST, short_name ASC
