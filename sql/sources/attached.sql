{# Out: the name of the one database that is attached to the workspace beside its $scratch. #}
SELECT database_name
FROM duckdb_databases()
WHERE NOT internal AND database_name != $scratch
