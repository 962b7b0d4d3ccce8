{# What a line earned, as a whole number of which `units` make one of money. #}
{% macro amount(settings, units) -%}
{% set money = "revenue" if settings.revenue else "price" %}
{% set times = " * quantity" if settings.quantity and not settings.revenue else "" %}
coalesce(CAST(CAST(CAST({{ money }} AS DOUBLE){{ times }} * {{ units }} AS DECIMAL(18, 0)) AS BIGINT), 0)
{%- endmacro %}
