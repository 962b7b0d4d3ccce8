{# In: $run_id. Out: the items that the run has stored, with their labels. #}
SELECT item_id, item, label
FROM {{ schema }}.stored_items
WHERE item_id IN (SELECT item_ids[1] FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id AND len(item_ids) = 1)
ORDER BY item COLLATE "binary" ASC
