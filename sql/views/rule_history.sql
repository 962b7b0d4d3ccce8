{# The rules of every kept run. #}
SELECT * EXCLUDE (itemset_id, antecedent_id, consequent_id, antecedent_ids, consequent_ids) FROM rule_details
