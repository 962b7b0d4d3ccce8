{# The SQL for the `numbers` of a basket's key or of a customer, which `apriori/lists/keys.py` chooses. #}

{# The join that a line needs first, if any. #}
{% macro lookup(numbers, scratch, kind="") -%}
{% if numbers.table %}
{{ kind }} JOIN {{ scratch }}.{{ numbers.table }} ON
    {% for column in numbers.columns %}
    {{ "AND" if not loop.first }} {{ numbers.table }}.{{ column }} {{ "IS NOT DISTINCT FROM" if column == "segment" else "=" }} line.{{ column }}
    {% endfor %}
{% endif %}
{%- endmacro %}

{% macro number(numbers) -%}
{% if numbers.table -%}
{{ numbers.table }}.key_number
{%- else -%}
(CAST(line.{{ numbers.columns | last }} AS BIGINT) - ({{ numbers.low }})
{%- if "segment" in numbers.columns %} + CAST(segment_id AS BIGINT) * {{ numbers.span }}{% endif %})
{%- endif %}
{%- endmacro %}
