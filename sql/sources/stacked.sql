{# In: rows, and some of their columns, all of one type. Out: a row for each cell, with the place of
   its column. One statement then serves many columns, and planning is most of a small one's time. #}
{% macro stacked(rows, columns) -%}
{% if columns | length == 1 %}
SELECT 0 AS place, {{ columns[0] | identifier }} AS value FROM {{ rows }}
{% else %}
SELECT
    unnest(range({{ columns | length }})) AS place,
    unnest([{{ columns | map("identifier") | join(", ") }}]) AS value
FROM {{ rows }}
{% endif %}
{%- endmacro %}
