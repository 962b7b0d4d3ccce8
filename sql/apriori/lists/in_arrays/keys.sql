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

{# It is the number within a segment, if there is no table. #}
{% macro number(numbers) -%}
{% if numbers.table -%}
{{ numbers.table }}.key_number
{%- else -%}
(CAST(line.{{ numbers.columns | last }} AS BIGINT) - ({{ numbers.low }}))
{%- endif %}
{%- endmacro %}

{# What stands for a line's item, as `apriori/lists/item_hashes.py` explains. #}
{% macro item_hash(lines, of_numbers) -%}
hash({{ "number" if of_numbers else "line.segment, line.item" if lines.segmented else "line.item" }})
{%- endmacro %}
