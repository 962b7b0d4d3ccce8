{# In: the rows, and each column's values or cuts. Out: a row for each distinct combination of codes,
   with the number of rows that it stands for. Code 0 is a missing value. #}
{% macro bisect(cell, cuts, low, high) -%}
{% if low == high %}{{ low + 1 }}{% else %}{% set middle = (low + high) // 2 -%}
CASE WHEN {{ cell }} <= {{ cuts[middle] }} THEN {{ bisect(cell, cuts, low, middle) }} ELSE {{ bisect(cell, cuts, middle + 1, high) }} END
{%- endif %}
{%- endmacro %}
SELECT *, CAST(count(*) AS DOUBLE) AS weight
FROM (
    SELECT
        {% for column in columns %}
        {% set n = column.literals | length %}
        CAST(CASE WHEN {{ column.sql }} IS NULL THEN 0 ELSE
            {% if column.is_ordered or not n %}
            {{ bisect(column.sql, column.literals, 0, n) }}
            {% else %}
            coalesce(CAST(enum_code(
                TRY_CAST(CAST({{ column.sql }} AS VARCHAR) AS ENUM({{ column.literals | join(", ") }}))
            ) AS INTEGER), {{ n }}) + 1
            {% endif %}
        END AS {{ code_type }}) AS code{{ loop.index0 }},
        {% endfor %}
        {% for place in amounts %}
        coalesce(CAST({{ columns[place].sql }} AS DOUBLE), 'NaN') AS amount{{ place }},
        {% endfor %}
        {% if number %}
        CAST({{ number }} AS DOUBLE) AS number,
        {% endif %}
        CAST(0 {% for condition in known %} + CASE WHEN (
{{ condition }}
        ) THEN {{ 2 ** loop.index0 }} ELSE 0 END{% endfor %} AS BIGINT) AS stratum
    FROM {{ rows }}
)
GROUP BY ALL
ORDER BY ALL
