{# In: the lines. Out: one row on how a sample of them is stored. `changes` is the share of lines that
   are of another basket than the line before. Each key column has the values that cut it into equal
   parts, or NULL if most runs of lines reach across a cut, as a scan could then skip nothing.
   Only an engine that codes baskets in slices runs this. #}
{% set key = "(" ~ lines.key | join(", ") ~ ",)" %}
WITH
    sample AS MATERIALIZED (
        SELECT
            {{ lines.basket_key | join(", ") }},
            row_number() OVER () >> 7 AS run,
            hash{{ key }} != lag(hash{{ key }}) OVER () AS is_change
        FROM (FROM {{ lines.sql }} USING SAMPLE {{ percentage }} PERCENT (system, 1))
    )
SELECT
    {% for column in lines.basket_key %}
    (
        SELECT any_value(cuts)
        FROM (SELECT min({{ column }}) AS low, max({{ column }}) AS high FROM sample GROUP BY run),
            (SELECT quantile_disc({{ column }}, {{ fractions }}) AS cuts FROM sample)
        HAVING median(len(list_filter(cuts, lambda cut: cut > low AND cut <= high))) < 1
    ) AS {{ column }},
    {% endfor %}
    (SELECT avg(is_change::INTEGER) FROM sample) AS changes
