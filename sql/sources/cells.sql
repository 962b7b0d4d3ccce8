{# In: columns cell1..n of text. Out: a row per column that holds anything, read as amounts. #}
{% import "sources/readings.sql" as readings %}
SELECT
    CAST(name[5:] AS INTEGER) AS place,
    CAST(coalesce(sum(n_cells) FILTER (WHERE amount IS DISTINCT FROM 0), 0) AS BIGINT) AS n_marked,
    bool_and(coalesce(amount IN (0, 1), false)) AS is_flags,
    min(value) FILTER (WHERE amount IS NULL) AS stray,
    sum(if(amount IS NULL, -n_cells, n_cells)) > 0 AS is_mostly_amounts
FROM (
    SELECT name, value, count(*) AS n_cells, {{ readings.amount("value") }} AS amount
    FROM (UNPIVOT {{ rows }} ON COLUMNS(*) INTO NAME name VALUE value)
    GROUP BY name, value
)
GROUP BY name
