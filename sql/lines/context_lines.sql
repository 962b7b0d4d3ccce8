{# In: the `baskets`, with their first value for each of the `contexts`.
   Out: a line for each basket and context that has a value, with that context's `name`. #}
{% set parts = {"weekday": "dayname(?)", "month": "monthname(?)", "hour": "printf('%02d', hour(?))"} %}

{# A data frame turns a column of whole numbers into fractions if one is missing. #}
{% macro as_text(value) -%}
regexp_replace(nullif(trim(CAST({{ value }} AS VARCHAR)), ''), '^(-?\d+)\.0$', '\1')
{%- endmacro %}

{% for context in contexts %}
{% set first = "first_" ~ loop.index %}
{% set value = parts[context.part] | replace("?", first) if context.part else as_text("known.value" if context.lookup else first) %}
{{ "UNION ALL" if not loop.first }}
SELECT {{ (key + carried) | join(", ") }}, {{ context.name | literal }} AS name, name || '=' || {{ value }} AS item
FROM {{ baskets }}
{% if context.lookup %}
JOIN {{ context.lookup }} AS known ON {{ as_text("known.key") }} = {{ as_text(first) }}
{% endif %}
WHERE item IS NOT NULL
{% endfor %}
