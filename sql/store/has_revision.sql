{# In: a $catalog. Out: whether it has the table that names a store's revision. #}
SELECT count(*) > 0
FROM duckdb_tables()
WHERE database_name = $catalog AND schema_name = 'ruleduck' AND table_name = 'alembic_version'
