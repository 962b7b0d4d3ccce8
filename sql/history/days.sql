{# In: the lines. Out: a row per day with baskets, or one for them all without --time. #}
SELECT day, count(*) AS n_baskets
FROM (
    SELECT DISTINCT {{ lines.key | join(", ") }}, {{ "day" if lines.settings.time else "NULL::DATE" }} AS day
    FROM {{ lines.sql }}
    WHERE {{ lines.has_key }}
)
GROUP BY day
ORDER BY day
