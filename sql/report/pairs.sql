{# In: $run_id and $segment_id; $items and $others, either of which may be NULL for any; the
   `most_items` to take, commonest first, and the `most_others` for each.
   Out: a row for each item and another that it is stored with, those that most exceed chance first. #}
{% import "store/views/measures.sql" as measures %}
{% set counted %}(
    SELECT
        one.item, other.item AS other, pairs.count, one.count AS antecedent_count,
        other.count AS consequent_count, NULL::DOUBLE AS best_general_confidence,
        (SELECT n_baskets FROM {{ schema }}.segments WHERE run_id = $run_id AND segment_id = $segment_id) AS n_baskets
    FROM (
        SELECT unnest(item_ids) AS one_id, unnest([item_ids[2], item_ids[1]]) AS other_id, count
        FROM itemsets
        WHERE len(item_ids) = 2
    ) AS pairs
    JOIN (
        FROM singles
        WHERE $items::VARCHAR[] IS NULL OR list_contains($items, item)
        ORDER BY count DESC, item ASC
        LIMIT {{ most_items }}
    ) AS one ON one.item_id = one_id
    JOIN (FROM singles WHERE $others::VARCHAR[] IS NULL OR list_contains($others, item)) AS other ON other.item_id = other_id
){% endset %}
WITH
    itemsets AS NOT MATERIALIZED (FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id AND segment_id = $segment_id),
    singles AS MATERIALIZED (
        SELECT item_id, item COLLATE "binary" AS item, count
        FROM (SELECT item_ids[1] AS item_id, count FROM itemsets WHERE len(item_ids) = 1)
        JOIN {{ schema }}.stored_items USING (item_id)
    )
SELECT
    item, other, count, antecedent_count, confidence, consequent_support, lift, leverage,
    confidence_low > consequent_support AS is_clear
FROM ({{ measures.measured(counted) }})
QUALIFY row_number() OVER (PARTITION BY item ORDER BY leverage DESC, other ASC) <= {{ most_others }}
ORDER BY leverage DESC, item ASC, other ASC
