{# In: $run_id. Out: how many of its segments can have rules. #}
{% import "store/macros/significance.sql" as significance %}
SELECT count(*)
FROM {{ schema }}.segments
WHERE run_id = $run_id AND {{ significance.can_have_rules() }}
