{# In: $run_id. Out: whether the run stores all the itemsets, and all the rules, that meet its thresholds. #}
{% import "store/macros/completeness.sql" as completeness %}
SELECT {{ completeness.has_all_itemsets() }} AS itemsets, {{ completeness.has_all_rules() }} AS rules
FROM {{ schema }}.runs WHERE run_id = $run_id
