{# In: the numbered items, and their `counts`. Out: a row per item, frequent or not, over all segments.
   Those of a context are left out, as they do not start or stop selling. #}
SELECT
    name AS item,
    CAST(sum(count) AS BIGINT) AS count,
    {{ "min(first_day)" if has_days else "CAST(NULL AS DATE)" }} AS first_day,
    {{ "max(last_day)" if has_days else "CAST(NULL AS DATE)" }} AS last_day
FROM {{ scratch }}.items
JOIN counts ON code = number
WHERE name IS NOT NULL{{ " AND name NOT IN (SELECT item FROM context_items)" if has_context }}

GROUP BY name
