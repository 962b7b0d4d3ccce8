{# In: $run_id and $segment_id. Out: the items that are stored by themselves, in order. #}
SELECT item
FROM (
    SELECT item_ids[1] AS item_id
    FROM {{ schema }}.stored_itemsets
    WHERE run_id = $run_id AND segment_id = $segment_id AND len(item_ids) = 1
)
JOIN {{ schema }}.stored_items USING (item_id)
ORDER BY item COLLATE "binary" ASC
