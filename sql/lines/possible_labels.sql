{# In: the lines. Out: a row per item and possible `label`, either of which may be NULL. #}
SELECT CAST(item AS STRING) AS item, nullif(trim({{ label }}), '') AS name, count(*) AS n_lines
FROM {{ lines }}
GROUP BY 1, 2
