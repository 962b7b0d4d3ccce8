{# In: $run_id and $segment_id; $items and $others, either of which may be NULL for any; the
   `most_items` to take, commonest first, and the `most_others` for each.
   Out: a row for each item and another that it is stored with, those that most exceed chance first. #}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/significance.sql" as significance %}
WITH
    itemsets AS NOT MATERIALIZED (FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id AND segment_id = $segment_id),
    singles AS MATERIALIZED (
        SELECT item_id, item COLLATE "binary" AS item, count
        FROM (SELECT item_ids[1] AS item_id, count FROM itemsets WHERE len(item_ids) = 1)
        JOIN {{ schema }}.stored_items USING (item_id)
    ),
    {# Each pair comes twice, once in each direction. #}
    pairs AS (
        SELECT unnest(item_ids) AS one_id, unnest([item_ids[2], item_ids[1]]) AS other_id, count
        FROM itemsets
        WHERE len(item_ids) = 2
    ),
    wanted_items AS (
        FROM singles
        WHERE $items::VARCHAR[] IS NULL OR list_contains($items, item)
        ORDER BY count DESC, item ASC
        LIMIT {{ most_items }}
    ),
    wanted_others AS (FROM singles WHERE $others::VARCHAR[] IS NULL OR list_contains($others, item)),
    {# Each pair is taken for a rule. The only simpler one has no antecedent, so its confidence is
       the other item's support. #}
    counted AS (
        SELECT
            one.item,
            other.item AS other,
            pairs.count,
            one.count AS antecedent_count,
            other.count AS consequent_count,
            n_baskets,
            {{ measures.support("other.count", "n_baskets") }} AS best_general_confidence
        FROM pairs
        JOIN wanted_items AS one ON one.item_id = one_id
        JOIN wanted_others AS other ON other.item_id = other_id
        CROSS JOIN (SELECT n_baskets FROM {{ schema }}.segments WHERE run_id = $run_id AND segment_id = $segment_id)
    )
SELECT
    item, other, count, antecedent_count, confidence, consequent_support, lift, leverage,
    {{ significance.is_clear() }} AS is_clear
FROM ({{ measures.measured("counted") }})
QUALIFY row_number() OVER (PARTITION BY item ORDER BY leverage DESC, other ASC) <= {{ most_others }}
ORDER BY leverage DESC, item ASC, other ASC
