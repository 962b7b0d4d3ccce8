{# What DuckDB spells differently from Spark. The counting steps are otherwise the same on both. #}

{% macro explode(list) %}unnest({{ list }}){% endmacro %}

{% macro where_each(list, element, condition) -%}
list_filter({{ list }}, lambda {{ element }}: {{ condition }})
{%- endmacro %}

{% macro collect_sorted(value) %}list_sort(list({{ value }})){% endmacro %}

{# Comparing neighbours is several times faster than list_distinct. #}
{% macro without_repeats(sorted) -%}
list_filter({{ sorted }}, lambda item, place: item IS DISTINCT FROM {{ sorted }}[place + 1])
{%- endmacro %}

{% macro after(list, element) %}{{ list }}[list_position({{ list }}, {{ element }}) + 1:]{% endmacro %}

{# Changes no value, but shows the planner the bounds that it loses through unnest. #}
{% macro below(size, value) -%}
CAST({{ value }} AS UINTEGER) % {{ size }}
{%- endmacro %}

{# A number for each row of a scratch table, with few gaps. #}
{% macro row_id() %}rowid{% endmacro %}

{# Shifting into the sign bit is an overflow. #}
{% macro bit(index) -%}
CASE {{ index }} WHEN 63 THEN (-9223372036854775808)::BIGINT ELSE 1::BIGINT << ({{ index }}) END
{%- endmacro %}

{% macro parameter(name) %}${{ name }}{% endmacro %}

{% macro size(list) %}len({{ list }}){% endmacro %}
