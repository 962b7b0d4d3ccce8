{# In: a function's name, and the place of an argument.
   Out: whether that argument may be text, and may not be a number or a time. #}
SELECT
    bool_or(type = 'VARCHAR')
    AND NOT bool_or(type IN ('ANY', 'T', 'BIGINT', 'DOUBLE', 'TIMESTAMP WITH TIME ZONE'))
FROM (
    SELECT parameter_types[$place] AS type
    FROM duckdb_functions()
    WHERE function_name = lower($function)
)
