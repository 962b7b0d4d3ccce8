{# In: the lines, a `key`, and the SQL of some `witnesses`, each with whether it is a time in seconds.
   Out: one row, with how many keys each witness tells apart. With `since`, only the keys that have
   a line on or after that day are looked at.

   A return is often booked days later under its order's number, so only sales are compared. #}
{% from "lines/same_basket.sql" import same_basket %}
{% set day = 24 * 3600 %}
SELECT
    {% for sql, is_time in witnesses %}
    {% set low, high = "low_" ~ loop.index0, "high_" ~ loop.index0 %}
    {% if is_time %}
    {% set first = "floor(" ~ low ~ " / " ~ day ~ ")" %}
    {% set is_apart %}{{ high }} - {{ low }} >= {{ hours_apart * 3600 }} AND floor({{ high }} / {{ day }}) != {{ first }}{% endset %}
    count(*) FILTER (WHERE {{ high }} - {{ low }} = {{ day }} AND {{ low }} % {{ day }} = 0) AS n_adjacent_{{ loop.index0 }},
    {% else %}
    {% set first, is_apart = low, low ~ " != " ~ high %}
    {% endif %}
    count(*) FILTER (WHERE {{ is_apart }}) AS n_apart_{{ loop.index0 }},
    count(DISTINCT CASE WHEN {{ is_apart }} THEN {{ first }} END) AS n_cuts_{{ loop.index0 }},
    {% endfor %}
    count(*) AS n_keys,
    CAST(sum(n_lines) AS BIGINT) AS n_lines
FROM (
    SELECT
        {% for sql, is_time in witnesses %}
        {# Hashes are quicker than text to compare, and smaller to hold. #}
        {% set value = sql if is_time else "CASE WHEN " ~ sql ~ " IS NOT NULL THEN hash(" ~ sql ~ ") END" %}
        min({{ value }}) AS low_{{ loop.index0 }},
        max({{ value }}) AS high_{{ loop.index0 }},
        {% endfor %}
        count(*) AS n_lines
    FROM {{ lines }} AS line
    {% if since %}
    SEMI JOIN (
        SELECT {{ key | join(", ") }} FROM {{ lines }} WHERE moment >= CAST({{ since }} AS DATE)
    ) AS recent ON {{ same_basket(key, "recent") }}
    {% endif %}
    WHERE {% for column in basket_key %}{{ " AND " if not loop.first }}{{ column }} IS NOT NULL{% endfor %}

        {{ "AND coalesce(quantity, 1) > 0" if has_quantity }}
    GROUP BY {{ key | join(", ") }}
)
