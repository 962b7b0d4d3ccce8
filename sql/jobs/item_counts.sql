{# In: the lines, and any labels. Out: a row per item, frequent or not, over all segments. #}
SELECT
    item,
    {{ "item" if lines.labels is none else "coalesce(label, item)" }} AS label,
    count,
    first_day,
    last_day
FROM (
    SELECT CAST(item AS VARCHAR) AS item, count(*) AS count, min(day) AS first_day, max(day) AS last_day
    FROM (
        SELECT DISTINCT {{ lines.key | join(", ") }}, item, {{ "day" if lines.settings.time else "NULL::DATE" }} AS day
        FROM {{ lines.sql }}
        WHERE item IS NOT NULL AND {{ lines.has_key }}
    ) AS line
    GROUP BY line.item
)
{{ "LEFT JOIN ruleduck_labels USING (item)" if lines.labels is not none }}
