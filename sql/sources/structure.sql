{# In: a column of JSON text.
   Out: one row, with the structure that covers all its values, and whether a number has 16 digits or more. #}
SELECT
    json_group_structure(CAST({{ column | identifier }} AS JSON)) AS structure,
    bool_or(regexp_matches({{ column | identifier }}, ':\s*-?\d{16,}\s*[,}]')) AS has_long_integer
FROM {{ rows }}
