{# In: $run_id, $antecedent_id and $consequent_id.
   Out: that rule's best general confidence, or NULL if the run does not have the rule. #}
SELECT max(best_general_confidence)
FROM {{ schema }}.stored_rules
WHERE run_id = $run_id AND antecedent_id = $antecedent_id AND consequent_id = $consequent_id
