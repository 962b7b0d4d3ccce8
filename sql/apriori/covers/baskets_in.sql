{# The baskets whose row ids are in the range `rows`, or all of them if it is none. It follows FROM. #}
{% macro baskets_in(rows, scratch, spell) -%}
{{ scratch }}.baskets
{%- if rows %} WHERE {{ spell.row_id() }} >= {{ rows.start }} AND {{ spell.row_id() }} < {{ rows.stop }}{% endif %}
{%- endmacro %}
