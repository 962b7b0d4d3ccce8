{# In: a column of whole numbers in a loaded table. Out: each of its values as text. #}
SELECT DISTINCT CAST({{ column | identifier }} AS VARCHAR) AS spelling
FROM {{ table }}
WHERE {{ column | identifier }} IS NOT NULL
