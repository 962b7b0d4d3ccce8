{# In: the marks. Out: a row per column that holds anything but zeros, read as amounts. #}
{% import "sources/readings.sql" as readings %}
SELECT
    place,
    CAST(coalesce(sum(n_cells) FILTER (WHERE amount IS DISTINCT FROM 0), 0) AS BIGINT) AS n_marked,
    bool_and(coalesce(amount IN (0, 1), false)) AS is_flags,
    min(value) FILTER (WHERE amount IS NULL) AS stray,
    CAST(coalesce(sum(n_cells) FILTER (WHERE amount IS NULL), 0) AS BIGINT) AS n_strays
FROM (
    SELECT place, value, count(*) AS n_cells, {{ readings.amount("value", blank) }} AS amount
    FROM {{ marks }}
    GROUP BY place, value
)
GROUP BY place
