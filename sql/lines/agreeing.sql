{# In: `rows`, perhaps several for an item. Out: a row per item, with each of the `columns` as text
   where all its rows agree, and else NULL. #}
{% macro agreed(rows, columns) -%}
SELECT
    item,
    {% for column in columns %}
    CASE WHEN min({{ column }}) = max({{ column }}) AND count({{ column }}) = count(*)
        THEN CAST(min({{ column }}) AS VARCHAR) END AS {{ column }},
    {% endfor %}
FROM {{ rows }}
GROUP BY item
{%- endmacro %}
