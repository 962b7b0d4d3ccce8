{# In: the numbered items, and their `counts`. Out: a row per item, frequent or not, over all segments. #}
SELECT
    name AS item,
    CAST(sum(count) AS BIGINT) AS count,
    {{ "min(first_day)" if has_days else "CAST(NULL AS DATE)" }} AS first_day,
    {{ "max(last_day)" if has_days else "CAST(NULL AS DATE)" }} AS last_day
FROM {{ scratch }}.items
JOIN counts ON code = number
WHERE name IS NOT NULL
GROUP BY name
