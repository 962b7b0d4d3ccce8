{# In: $run_id. Out: the items that the run has stored, with their labels. #}
SELECT item, label
FROM {{ schema }}.stored_items
WHERE item_id IN (SELECT unnest(item_ids) FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id)
ORDER BY item COLLATE "binary" ASC
