{# In: the lines. Out: a row per spelling of an item and `label` that it has, with its lines. Either may be NULL. #}
SELECT
    CAST(item AS STRING) AS spelling,
    CAST({{ label or "NULL" }} AS STRING) AS label,
    count(*) AS n_rows
FROM {{ lines }}
GROUP BY 1, 2
