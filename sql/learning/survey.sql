{# In: columns of one type. Out: a row for each, with its commonest values and the gaps to cut it at.
   Half of the cuts share out the rows evenly, and half the distinct values, so that a column
   that is nearly always 0 still has cuts among its other values. Where ranges are narrow, a cut
   moves to the widest gap in its range, unless it follows a value that fills a range by itself. #}
{% from "sources/stacked.sql" import stacked %}
{% set apart = "PARTITION BY place" if columns | length > 1 else "" %}
WITH counts AS MATERIALIZED (
    SELECT place, value, count(*) AS n
    FROM ({{ stacked(rows, columns) }})
    WHERE value IS NOT NULL
    GROUP BY ALL
),
filled AS NOT MATERIALIZED (FROM counts {{ "WHERE NOT isnan(value)" if is_float }}),
{% if is_ordered %}
ranked AS (
    SELECT
        place,
        x,
        lead(x) OVER rising AS next,
        count(*) OVER whole AS n_values,
        n * {{ bins }} >= sum(n) OVER whole AS is_common,
        (sum(n) OVER rising / sum(n) OVER whole + row_number() OVER rising / n_values) / 2 AS share
    FROM (
        SELECT
            place,
            {{ "CAST(value AS DOUBLE)" if kind == "number" else "epoch(value)" }} AS x,
            sum(n) AS n
        FROM filled
        WHERE {{ "isfinite(value)" if is_float or kind not in ("number", "time") else "true" }}
        GROUP BY ALL
    )
    WINDOW whole AS ({{ apart }}), rising AS ({{ apart }} ORDER BY x ROWS UNBOUNDED PRECEDING)
),
chosen AS (
    SELECT place, arg_min([x, next], {{ "(NOT is_common, x - next, x)" if bins >= 32 else "x" }}) AS gap
    FROM ranked
    WHERE next IS NOT NULL AND (n_values <= {{ bins }} OR share * {{ bins }} >= 1)
    GROUP BY place, if(n_values <= {{ bins }}, x, floor(share * {{ bins }}))
),
{% endif %}
totals AS (
    SELECT
        place,
        count(*) AS n_values,
        CAST(sum(n) AS BIGINT) AS n_filled,
        {{ "bool_and(value = trunc(value))" if kind == "number" else "false" }} AS is_whole,
        {% if most_values %}
        CAST(arg_min(value, (-n, value), {{ most_values }}) AS VARCHAR[]) AS common
        {% else %}
        [] AS common
        {% endif %}
    FROM filled
    GROUP BY place
)
SELECT
    coalesce(n_values, 0) AS n_values,
    coalesce(n_filled, 0) AS n_filled,
    coalesce(is_whole, true) AS is_whole,
    {{ "place IN (SELECT place FROM counts WHERE isnan(value))" if is_float else "false" }} AS has_nan,
    coalesce(common, []) AS common,
    {{ "coalesce(gaps, [])" if is_ordered else "[]" }} AS gaps
FROM range({{ columns | length }}) AS columns(place)
LEFT JOIN totals USING (place)
{% if is_ordered %}
LEFT JOIN (SELECT place, list(gap ORDER BY gap) AS gaps FROM chosen GROUP BY place) USING (place)
{% endif %}
ORDER BY place
