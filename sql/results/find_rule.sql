{# In: $run_id and $rule, which is a rule's text or the start of its id. Out: a few rules that match. #}
SELECT DISTINCT rule_id, antecedent, consequent
FROM {{ schema }}.rule_history
WHERE run_id = $run_id AND {{ "starts_with(rule_id, $rule)" if is_id else 'rule COLLATE "binary" = $rule' }}
ORDER BY rule_id ASC
LIMIT 3
