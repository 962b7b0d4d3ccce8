{# Out: whether any of the $functions may give another value each time, as `random` does. #}
SELECT count(*) > 0
FROM duckdb_functions()
WHERE list_contains($functions, function_name) AND stability = 'VOLATILE'
