{# What a run is sure to have stored, judged by its `settings`. Every option that leaves out an
   itemset or a rule that meets the thresholds must be listed here. Single items are always stored. #}

{# The run has every frequent itemset, so one that is missing is infrequent. #}
{% macro has_all_itemsets(settings="settings") -%}
{{ lacks(settings, ["antecedent", "consequent", "containing", "keep"]) }}
{%- endmacro %}

{# The run has every rule that meets its thresholds, so a reader may skip a rule for a simpler one. #}
{% macro has_all_rules(settings="settings") -%}
({{ has_all_itemsets(settings) }} AND {{ lacks(settings, ["drop_redundant", "min_customers", "top"]) }})
{%- endmacro %}

{# The run has X => {y} wherever it has X => {y, z}. --min-lift breaks that, as lift can rise when a
   consequent grows. So does --top, where it cuts between rules of the same count. #}
{% macro has_single_consequents(settings="settings") -%}
({{ has_all_itemsets(settings) }} AND {{ lacks(settings, ["drop_redundant", "min_lift", "top"]) }})
{%- endmacro %}

{% macro lacks(settings, options) -%}
NOT list_has_any(json_keys({{ settings }}), ['{{ options | join("', '") }}'])
{%- endmacro %}
