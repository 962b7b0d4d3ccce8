{# Out: a row per table or view that the connection sees, the nearest first. #}
SELECT
    *,
    catalog IN (current_database(), 'temp') AND schema != 'ruleduck' AS is_nearby,
    CASE
        WHEN catalog NOT IN (current_database(), 'temp') THEN concat_ws('.', catalog, schema, name)
        WHEN catalog != 'temp' AND schema != current_schema() THEN concat_ws('.', schema, name)
        ELSE name
    END AS short_name
FROM (
    SELECT database_name AS catalog, schema_name AS schema, table_name AS name, true AS is_stored
    FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, false FROM duckdb_views() WHERE NOT internal
)
ORDER BY catalog != 'temp', catalog != current_database(), short_name
