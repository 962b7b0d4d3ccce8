{# In: $run_id and $rule, which is the start of a rule's id if `is_id`, or else its text.
   Out: a row for each rule that matches, but only enough to tell that there are several. #}
SELECT DISTINCT rule_id, antecedent, consequent
FROM {{ schema }}.rule_history
WHERE run_id = $run_id
    {% if is_id %}
    AND starts_with(rule_id, $rule)
    {% else %}
    AND rule COLLATE "binary" = $rule
    {% endif %}
ORDER BY rule_id ASC
LIMIT 3
