{# In: a column of text. Out: whether one of its first values has a time of day and then a zone. #}
SELECT bool_or(regexp_matches(value, '{{ pattern }}'))
FROM (
    SELECT CAST({{ column | identifier }} AS VARCHAR) AS value
    FROM {{ rows }}
    WHERE {{ column | identifier }} IS NOT NULL
    LIMIT {{ most }}
)
