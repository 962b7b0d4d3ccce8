{# The condition that `line` and `other` have the same key. #}
{% macro same_basket(key, other) -%}
{% for column in key %}
{{ "AND" if not loop.first }} line.{{ column }} {{ "IS NOT DISTINCT FROM" if column == "segment" else "=" }} {{ other }}.{{ column }}
{% endfor %}
{%- endmacro %}
