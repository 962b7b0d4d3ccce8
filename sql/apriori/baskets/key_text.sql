{# A basket's key, as a message shows it. #}
{% macro key_text(key) -%}
concat_ws(', '{% for column in key %}, CAST({{ column }} AS STRING){% endfor %})
{%- endmacro %}
