{# In: $run_id, the $itemsets of some rules, and all their $items.
   Out: the rows of `rule_segments` for the rules that have one of those itemsets. #}
{% from "report/within.sql" import itemsets_within %}
{% from "store/macros/segment_verdicts.sql" import segment_verdicts %}
{% import "store/macros/names.sql" as names %}
WITH
    few_runs AS (FROM {{ schema }}.runs WHERE run_id = $run_id),
    few_segments AS (FROM {{ schema }}.segments WHERE run_id = $run_id),
    few_stored_items AS MATERIALIZED (FROM {{ schema }}.stored_items),
    few_stored_itemsets AS MATERIALIZED ({{ itemsets_within(schema, "WHERE run_id = $run_id") }}),
    few_stored_rules AS MATERIALIZED (
        FROM {{ schema }}.stored_rules
        WHERE run_id = $run_id AND itemset_id IN (
            SELECT itemset_id
            FROM few_stored_itemsets
            WHERE list_contains($itemsets::VARCHAR[][], list_sort({{ names.of("few_", "item_ids") }}, 'ASC'))
        )
    )
SELECT antecedent, consequent, segment, verdict, n_baskets, count, antecedent_count, confidence
FROM ({{ segment_verdicts("few_", "few_runs") }})
