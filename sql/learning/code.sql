{# In: the rows, and each column's values or cuts. Out: a row for each distinct combination of codes,
   packed into words, with the number of rows that it stands for. Code 0 is a missing value. #}
{# The code of a value that lies above the cut before `low`, and not above the cut at `high`. #}
{% macro bisect(column, low, high) -%}
{% if low == high %}
CAST({{ (low + 1) * column.unit }} AS BIGINT)
{% else %}
{% set middle = (low + high) // 2 %}
CASE WHEN {{ column.sql }} <= {{ column.literals[middle] }}
THEN {{ bisect(column, low, middle) }}
ELSE {{ bisect(column, middle + 1, high) }}
END
{% endif %}
{%- endmacro %}
SELECT *, CAST(count(*) AS DOUBLE) AS weight
FROM (
    SELECT
        {% for word in words %}
        {% for column in columns if column.word == word %}
        {% set n = column.literals | length %}
        CASE WHEN {{ column.sql }} IS NULL THEN 0 ELSE
            {% if column.is_listed %}
            CAST({{ column.unit }} AS BIGINT) * (1 + len(list_filter(
                CAST('[{{ column.literals | join(", ") }}]' AS DOUBLE[]),
                lambda {{ cut }}: {{ cut }} < {{ column.sql }}
            )))
            {% elif column.is_ordered or not n %}
            {{ bisect(column, 0, n) }}
            {% else %}
            {{ column.unit }} * (1 + coalesce(CAST(enum_code(
                TRY_CAST(CAST({{ column.sql }} AS VARCHAR) AS ENUM({{ column.literals | join(", ") }}))
            ) AS BIGINT), {{ n }}))
            {% endif %}
        END {{ "+" if not loop.last }}
        {% endfor %}
        AS word{{ word }},
        {% endfor %}
        {% for place in amounts %}
        coalesce(CAST({{ columns[place].sql }} AS DOUBLE), 'NaN') AS amount{{ place }},
        {% endfor %}
        {% if number %}
        CAST({{ number }} AS DOUBLE) AS number,
        {% endif %}
        {% if known or not (words or number) %}
        {# Each condition of `--known` has a bit. With nothing else to group by, all rows are one. #}
        CAST(
            0
            {% for condition in known %}
            + CASE WHEN (
{{ condition }}
            ) THEN {{ 2 ** loop.index0 }} ELSE 0 END
            {% endfor %}
        AS BIGINT) AS stratum,
        {% endif %}
    FROM {{ rows }}
)
GROUP BY ALL
ORDER BY ALL
