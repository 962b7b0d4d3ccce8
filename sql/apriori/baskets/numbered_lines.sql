{# The lines, each with its row of the numbered items, as `numbered`. It follows FROM.
   A join that matches NULL is slower, so the lines with no item come along only when they are asked for. #}
{% macro numbered_lines(lines, scratch, with_no_item=false) -%}
(SELECT * FROM {{ lines.sql }} WHERE {{ lines.has_key }}) AS line
JOIN {{ scratch }}.items AS numbered
    ON numbered.item {{ "IS NOT DISTINCT FROM" if with_no_item else "=" }} line.item
    {% if lines.segmented %}
    AND numbered.segment IS NOT DISTINCT FROM line.segment
    {% endif %}
{%- endmacro %}
