{# What the stages ask of `chosen_run`, which has one row. #}

{% set in_run = "run_id IN (SELECT run_id FROM chosen_run)" %}
{% set ignores_case = "(SELECT ignores_case FROM chosen_run)" %}

{% macro is_of(kind) -%}
(SELECT kind = '{{ kind }}' FROM chosen_run)
{%- endmacro %}
