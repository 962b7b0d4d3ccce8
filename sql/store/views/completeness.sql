{# What the run with these settings is sure to store. Every option that leaves out an itemset or a
   rule that meets the thresholds must be listed here. Single items are always stored. #}
{% macro lacks(settings, options) -%}
NOT list_has_any(json_keys({{ settings }}), ['{{ options | join("', '") }}'])
{%- endmacro %}

{# A missing itemset is then infrequent. #}
{% macro has_all_itemsets(settings="settings") -%}
{{ lacks(settings, ["antecedent", "consequent", "containing", "keep"]) }}
{%- endmacro %}

{# Readers may then skip a rule for a simpler one. #}
{% macro has_all_rules(settings="settings") -%}
({{ has_all_itemsets(settings) }} AND {{ lacks(settings, ["drop_redundant", "min_customers", "top"]) }})
{%- endmacro %}

{# Whether X => {y} is stored wherever X => {y, z} is. Lift can rise as a consequent grows. With
   `ties`, it may be missing where --top cut between rules of the same count. #}
{% macro has_single_consequents(settings="settings", ties=false) -%}
({{ has_all_itemsets(settings) }} AND {{ lacks(settings, ["drop_redundant", "min_lift"] + ([] if ties else ["top"])) }})
{%- endmacro %}
