{# In: $run_id, $segment_id and $items. Out: the stored itemsets that hold no other item. #}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/names.sql" as names %}
WITH subsets AS MATERIALIZED (
    SELECT run_id, itemset_id, {{ names.of(schema ~ ".", "item_ids") }} AS items, count
    FROM {{ schema }}.stored_itemsets
    WHERE run_id = $run_id AND segment_id = $segment_id AND len(item_ids) <= len($items) AND list_has_all(
        (SELECT list(item_id) FROM {{ schema }}.stored_items WHERE item COLLATE "binary" IN (SELECT unnest($items))),
        item_ids
    )
)
SELECT itemset_id, items, count, {{ measures.evidence() }}, basket_revenue
FROM subsets
LEFT JOIN {{ schema }}.stored_evidence USING (run_id, itemset_id)
