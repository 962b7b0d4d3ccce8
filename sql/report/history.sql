{# In: $run_ids; for each of some rules its $segments, $antecedents and $consequents; all their $items;
   and the size of the `largest` rule.
   Out: a row for each rule, by its place from 0, and each run that has its segment. A count is NULL
   where the run has neither stored nor recounted the itemset, or kept an item of it out. #}
{% from "report/within.sql" import itemsets_within %}
{% from "store/macros/barred_items.sql" import barred_items %}
{% import "store/macros/measures.sql" as measures %}
{% set among = "WHERE run_id IN (SELECT unnest($run_ids::INTEGER[]))" %}
WITH
    wanted AS (
        SELECT
            generate_subscripts($segments::VARCHAR[], 1) - 1 AS place,
            unnest($segments::VARCHAR[]) AS segment,
            unnest($antecedents::VARCHAR[][]) AS antecedent,
            unnest($consequents::VARCHAR[][]) AS consequent
    ),
    few_segments AS (FROM {{ schema }}.segments {{ among }}),
    few_stored_itemsets AS MATERIALIZED ({{ itemsets_within(schema, among ~ " AND len(item_ids) <= " ~ largest) }}),
    few_runs AS (FROM {{ schema }}.runs {{ among }}),
    few_stored_items AS (FROM {{ schema }}.stored_items WHERE item IN (SELECT unnest($items::VARCHAR[]))),
    barred AS (
        SELECT run_id, item
        FROM (
            SELECT run_id, unnest(list_concat(excluded_ids, not_included_ids)) AS item_id
            FROM ({{ barred_items("few_", among) }})
        )
        JOIN few_stored_items USING (item_id)
    ),
    {# Every count that a run has for some of the items, whether it was stored or recounted. #}
    known AS MATERIALIZED (
        SELECT run_id, any_value(segment) AS segment, list_sort(list(item), 'ASC') AS items, any_value(count) AS count
        FROM (SELECT *, unnest(item_ids) AS item_id FROM few_stored_itemsets)
        JOIN {{ schema }}.stored_items USING (item_id)
        JOIN few_segments USING (run_id, segment_id)
        GROUP BY run_id, itemset_id
        UNION
        SELECT run_id, segment, list_sort(items, 'ASC'), count
        FROM {{ schema }}.stored_recounts {{ among }}
            AND list_has_all($items::VARCHAR[], items)
            AND NOT EXISTS (FROM barred WHERE barred.run_id = stored_recounts.run_id AND list_contains(items, barred.item))
    ),
    counted AS (
        SELECT
            place,
            part.run_id,
            n_baskets,
            whole.count,
            left_side.count AS antecedent_count,
            right_side.count AS consequent_count,
            NULL::DOUBLE AS best_general_confidence
        FROM wanted
        JOIN few_segments AS part ON part.segment COLLATE "binary" IS NOT DISTINCT FROM wanted.segment
        {% for side, items in (
            ("whole", "list_concat(antecedent, consequent)"), ("left_side", "antecedent"), ("right_side", "consequent")
        ) %}
        LEFT JOIN known AS {{ side }} ON {{ side }}.run_id = part.run_id
            AND {{ side }}.segment COLLATE "binary" IS NOT DISTINCT FROM wanted.segment
            AND {{ side }}.items = list_sort({{ items }}, 'ASC')
        {% endfor %}
    )
SELECT place, run_id, count, antecedent_count, confidence, confidence_low, confidence_high, consequent_support, lift
FROM ({{ measures.measured("counted") }})
