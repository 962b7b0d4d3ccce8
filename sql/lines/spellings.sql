{# In: the lines. Out: a row per spelling of an item and label that it has, with its lines. #}
SELECT
    CAST(item AS STRING) AS spelling,
    CAST({{ "label" if settings.label else "NULL" }} AS STRING) AS label,
    count(*) AS n_rows
FROM {{ lines }}
WHERE item IS NOT NULL
GROUP BY 1, 2
