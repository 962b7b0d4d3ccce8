{# In: the lines. Out: a row per item, frequent or not, over all segments. #}
SELECT CAST(item AS STRING) AS item, count(*) AS count, min(day) AS first_day, max(day) AS last_day
FROM (
    SELECT DISTINCT {{ lines.key | join(", ") }}, item, {{ "day" if lines.settings.time else "NULL::DATE" }} AS day
    FROM {{ lines.sql }}
    WHERE item IS NOT NULL AND {{ lines.has_key }}
) AS line
GROUP BY line.item
