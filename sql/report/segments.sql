{# In: $run_id, and the $items of some rules. Out: the rows of `rule_segments` for the rules that
   have no other items, and whose itemset is among $itemsets.

   The view reads these tables by their bare names, so here it sees only the few rows that matter. #}
{% import "store/views/names.sql" as names %}
WITH
    latest_runs AS (FROM {{ schema }}.runs WHERE run_id = $run_id),
    segments AS (FROM {{ schema }}.segments WHERE run_id = $run_id),
    stored_items AS MATERIALIZED (FROM {{ schema }}.stored_items),
    stored_itemsets AS MATERIALIZED (
        {% with among = "WHERE run_id = $run_id" %}{% include "report/within.sql" %}{% endwith %}
    ),
    stored_rules AS MATERIALIZED (
        FROM {{ schema }}.stored_rules
        WHERE run_id = $run_id AND itemset_id IN (
            SELECT itemset_id
            FROM stored_itemsets
            WHERE list_contains($itemsets::VARCHAR[][], list_sort({{ names.of("", "item_ids") }}, 'ASC'))
        )
    )
SELECT antecedent, consequent, segment, verdict, count, antecedent_count, confidence, lift
FROM ({% include "store/views/rule_segments.sql" %})
