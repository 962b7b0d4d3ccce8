{# Whether the run with these settings stores every itemset and rule that meets its thresholds.
   Readers may then skip a rule for a simpler one, and take a missing itemset to be infrequent.
   Every option that leaves some out must be listed here. #}
{% macro is_complete(settings="settings") -%}
NOT list_has_any(json_keys({{ settings }}), [
    'antecedent', 'consequent', 'containing', 'drop_redundant', 'keep', 'min_customers', 'top'
])
{%- endmacro %}

{# Whether X => {y} is stored wherever X => {y, z} is. Lift can rise as a consequent grows. #}
{% macro has_single_consequents(settings="settings") -%}
({{ is_complete(settings) }} AND NOT list_contains(json_keys({{ settings }}), 'min_lift'))
{%- endmacro %}
