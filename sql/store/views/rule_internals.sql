{# The columns of named_rules that users do not see. #}
itemset_id, antecedent_id, consequent_id, antecedent_ids, consequent_ids, best_general_confidence,
segment_id, n_items, n_segments, size, consequent_size, log_p, log_adjusted_p
