{# In: $run_id, $segment_id and $items. Out: the stored itemsets that have no other item. #}
{% import "views/names.sql" as names %}
SELECT {{ names.of(schema ~ ".", "item_ids") }} AS items, count, is_closed, is_maximal
FROM {{ schema }}.stored_itemsets
WHERE run_id = $run_id AND segment_id = $segment_id AND list_has_all(
    (SELECT list(item_id) FROM {{ schema }}.stored_items WHERE list_contains($items::VARCHAR[], item COLLATE "binary")),
    item_ids
)
