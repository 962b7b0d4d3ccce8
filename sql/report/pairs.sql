{# In: $run_id, whether that run `is_textbook`, and $segment_id; $items and $others, either of which
   may be NULL for any; and the `most_others` for each item, or none for all.
   Out: a row for each item and another that it is stored with. The reliable pairs come first, by their
   baskets beyond the expected count, and then the rest by leverage. A pair of which the run has no
   rule has no verdict, so its expected_count and is_reliable are NULL. #}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/significance.sql" as significance %}
{% set among = "WHERE run_id = $run_id" %}
{% set strongest_first = "CASE WHEN is_reliable THEN count - expected_count END DESC NULLS LAST, leverage DESC" %}
WITH
    itemsets AS NOT MATERIALIZED (FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id AND segment_id = $segment_id),
    singles AS MATERIALIZED (
        SELECT item_id, item COLLATE "binary" AS item, count
        FROM (SELECT item_ids[1] AS item_id, count FROM itemsets WHERE len(item_ids) = 1)
        JOIN {{ schema }}.stored_items USING (item_id)
    ),
    {# Each pair comes twice, once in each direction. #}
    pairs AS (
        SELECT itemset_id, unnest(item_ids) AS one_id, unnest([item_ids[2], item_ids[1]]) AS other_id, count
        FROM itemsets
        WHERE len(item_ids) = 2
    ),
    rules_of_pairs AS (
        FROM {{ schema }}.stored_rules {{ among }} AND itemset_id IN (SELECT itemset_id FROM itemsets WHERE len(item_ids) = 2)
    ),
    {# A rule in either direction speaks for the pair. #}
    verdicts AS (
        SELECT itemset_id, max(expected_count) AS expected_count, bool_or({{ significance.is_reliable() }}) AS is_reliable
        FROM {{ rules.judged(schema ~ ".", "rules_of_pairs", among, is_textbook) }}
        GROUP BY itemset_id
    ),
    wanted_items AS (FROM singles WHERE $items::VARCHAR[] IS NULL OR list_contains($items, item)),
    wanted_others AS (FROM singles WHERE $others::VARCHAR[] IS NULL OR list_contains($others, item)),
    {# Each pair is taken for a rule. The only simpler one has no antecedent, so its confidence is
       the other item's support. #}
    counted AS (
        SELECT
            one.item,
            other.item AS other,
            pairs.count,
            expected_count,
            is_reliable,
            one.count AS antecedent_count,
            other.count AS consequent_count,
            n_baskets,
            {{ measures.support("other.count", "n_baskets") }} AS best_general_confidence
        FROM pairs
        JOIN wanted_items AS one ON one.item_id = one_id
        JOIN wanted_others AS other ON other.item_id = other_id
        LEFT JOIN verdicts USING (itemset_id)
        CROSS JOIN (SELECT n_baskets FROM {{ schema }}.segments WHERE run_id = $run_id AND segment_id = $segment_id)
    )
SELECT item, other, count, expected_count, antecedent_count, consequent_count, confidence, consequent_support, lift, is_reliable
FROM ({{ measures.measured("counted") }})
{% if most_others %}
QUALIFY row_number() OVER (PARTITION BY item ORDER BY {{ strongest_first }}, other ASC) <= {{ most_others }}
{% endif %}
ORDER BY {{ strongest_first }}, item ASC, other ASC
