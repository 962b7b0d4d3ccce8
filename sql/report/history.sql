{# In: $run_ids; for each of some rules its $segments, $antecedents and $consequents; and all their $items.
   Out: a row for each rule, by its place, and each run that has its segment. A count is NULL
   where the run has neither stored nor recounted the itemset. #}
{% import "views/measures.sql" as measures %}
{% import "views/names.sql" as names %}
{% set among = "WHERE run_id IN (SELECT unnest($run_ids::INTEGER[]))" %}
{% set counted %}(
    SELECT
        place, part.run_id, n_baskets, whole.count, left_side.count AS antecedent_count,
        right_side.count AS consequent_count, NULL::DOUBLE AS best_general_confidence
    FROM wanted
    JOIN parts AS part ON part.segment COLLATE "binary" IS NOT DISTINCT FROM wanted.segment
    {% for side, items in (("whole", "list_concat(antecedent, consequent)"), ("left_side", "antecedent"), ("right_side", "consequent")) %}
    LEFT JOIN known AS {{ side }} ON {{ side }}.run_id = part.run_id
        AND {{ side }}.segment COLLATE "binary" IS NOT DISTINCT FROM wanted.segment
        AND {{ side }}.items = list_sort({{ items }}, 'ASC')
    {% endfor %}
){% endset %}
WITH
    wanted AS (
        SELECT
            generate_subscripts($segments::VARCHAR[], 1) - 1 AS place,
            unnest($segments::VARCHAR[]) AS segment,
            unnest($antecedents::VARCHAR[][]) AS antecedent,
            unnest($consequents::VARCHAR[][]) AS consequent
    ),
    parts AS (FROM {{ schema }}.segments {{ among }}),
    ids AS (SELECT item_id FROM {{ schema }}.stored_items WHERE list_contains($items::VARCHAR[], item COLLATE "binary")),
    known AS MATERIALIZED (
        SELECT run_id, segment, list_sort({{ names.of(schema ~ ".", "item_ids") }}, 'ASC') AS items, count
        FROM (
            FROM {{ schema }}.stored_itemsets {{ among }}
                AND len(item_ids) <= {{ largest }}
                {% for place in range(largest) %}
                AND coalesce(item_ids[{{ place + 1 }}], item_ids[1]) IN (FROM ids)
                {% endfor %}
        )
        JOIN parts USING (run_id, segment_id)
        UNION
        SELECT run_id, segment, list_sort(items, 'ASC'), count
        FROM {{ schema }}.stored_recounts {{ among }} AND list_has_all($items::VARCHAR[], items)
    )
SELECT place, run_id, count, antecedent_count, confidence, confidence_low, confidence_high, consequent_support, lift
FROM ({{ measures.measured(counted) }})
