{# In: $run_id, $segment_id and the `most` rows. Out: the items that are stored by themselves, commonest first. #}
SELECT item, count
FROM (
    SELECT item_ids[1] AS item_id, count
    FROM {{ schema }}.stored_itemsets
    WHERE run_id = $run_id AND segment_id = $segment_id AND len(item_ids) = 1
)
JOIN {{ schema }}.stored_items USING (item_id)
ORDER BY count DESC, item COLLATE "binary" ASC
LIMIT {{ most }}
