{# The lines that have a key, each with its row of the coded items. It follows FROM, and ends in a WHERE clause. #}
{% macro coded_lines(lines, scratch) -%}
{{ lines.sql }} AS line
JOIN {{ scratch }}.items AS coded ON coded.item = line.item
    {% if lines.segmented %}
    AND coded.segment IS NOT DISTINCT FROM line.segment
    {% endif %}
WHERE {{ lines.has_key }}
{%- endmacro %}
