{# In: rows with a list of records. Out: a row per record, or one of NULLs for an empty list. #}
SELECT
    * EXCLUDE ({{ column | identifier }}),
    unnest(if(len({{ column | identifier }}) > 0, {{ column | identifier }}, [NULL]), max_depth := 2)
FROM (SELECT row_number() OVER () AS {{ row }}, * FROM {{ rows }})
