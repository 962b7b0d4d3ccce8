{# In: $run_id and $segment_id. Out: how many rules that segment has. #}
SELECT count(*) AS n_rules
FROM {{ schema }}.stored_rules
WHERE run_id = $run_id AND consequent_id IN (
    SELECT itemset_id FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id AND segment_id = $segment_id
)
