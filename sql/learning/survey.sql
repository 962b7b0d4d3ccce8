{# In: one column of the rows. Out: one row, with its commonest values and the gaps to cut it at.
   Half of the cuts share out the rows evenly, and half the distinct values, so that a column
   that is nearly always 0 still has cuts among its other values. Where ranges are narrow, a cut
   moves to the widest gap in its range, unless it follows a value that fills a range by itself. #}
{% set cell = column | identifier %}
WITH counts AS MATERIALIZED (
    SELECT {{ cell }} AS value, count(*) AS n FROM {{ rows }} WHERE {{ cell }} IS NOT NULL GROUP BY ALL
),
filled AS NOT MATERIALIZED (FROM counts {{ "WHERE NOT isnan(value)" if is_float }})
{% if is_ordered %}
, ranked AS (
    SELECT
        x,
        lead(x) OVER rising AS next,
        count(*) OVER () AS n_values,
        n * {{ bins }} >= sum(n) OVER () AS is_common,
        (sum(n) OVER rising / sum(n) OVER () + row_number() OVER rising / n_values) / 2 AS share
    FROM (
        SELECT {{ "CAST(value AS DOUBLE)" if kind == "number" else "epoch(value)" }} AS x, sum(n) AS n
        FROM filled
        WHERE {{ "isfinite(value)" if is_float or kind not in ("number", "time") else "true" }}
        GROUP BY ALL
    )
    WINDOW rising AS (ORDER BY x ROWS UNBOUNDED PRECEDING)
),
gaps AS (
    SELECT arg_min([x, next], {{ "(NOT is_common, x - next, x)" if bins >= 32 else "x" }}) AS gap
    FROM ranked
    WHERE next IS NOT NULL AND (n_values <= {{ bins }} OR share * {{ bins }} >= 1)
    GROUP BY if(n_values <= {{ bins }}, x, floor(share * {{ bins }}))
)
{% endif %}
SELECT
    count(*) AS n_values,
    CAST(coalesce(sum(n), 0) AS BIGINT) AS n_filled,
    {{ "coalesce(bool_and(value = trunc(value)), true)" if kind == "number" else "false" }} AS is_whole,
    {{ "count(*) < (SELECT count(*) FROM counts)" if is_float else "false" }} AS has_nan,
    {% if most_values %}
    (
        SELECT coalesce(list(CAST(value AS VARCHAR) ORDER BY n DESC, value), [])
        FROM (FROM filled ORDER BY n DESC, value LIMIT {{ most_values }})
    )
    {% else %}
    []
    {% endif %}
    AS common,
    {{ "(SELECT coalesce(list(gap ORDER BY gap), []) FROM gaps)" if is_ordered else "[]" }} AS gaps
FROM filled
