{# In: a column of text, some of it JSON. Out: whether a value is an object, or a list that holds one or a list. #}
SELECT bool_or(
    json_type(value) = 'OBJECT' OR list_has_any(json_type(value, '$[*]'), ['OBJECT', 'ARRAY'])
)
FROM (SELECT TRY_CAST({{ column | identifier }} AS JSON) AS value FROM {{ rows }})
