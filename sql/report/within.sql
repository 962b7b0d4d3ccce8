{# In: `among`, a WHERE clause for the stored itemsets, and some bound $items.
   Out: those itemsets that have no other item. list_has_all would take five times as long. #}
{% macro itemsets_within(schema, among) -%}
FROM (FROM {{ schema }}.stored_itemsets {{ among }})
SEMI JOIN (
    SELECT run_id, itemset_id
    FROM (
        SELECT run_id, itemset_id, len(item_ids) AS size, unnest(item_ids) AS item_id
        FROM {{ schema }}.stored_itemsets {{ among }}
    )
    SEMI JOIN (
        FROM {{ schema }}.stored_items WHERE item COLLATE "binary" IN (SELECT unnest($items::VARCHAR[]))
    ) USING (item_id)
    GROUP BY run_id, itemset_id, size
    HAVING count(*) = size
) USING (run_id, itemset_id)
{%- endmacro %}
