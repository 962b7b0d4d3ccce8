{# Every kept itemset with its names, its support and its id.
   Every join finds a row; they are LEFT so that the planner never hashes the itemsets. #}
{% import "store/macros/names.sql" as names %}
SELECT
    job,
    run_id,
    segment,
    {{ names.of("", "item_ids") }} AS items,
    CAST(len(item_ids) AS INTEGER) AS size,
    count,
    count::DOUBLE / n_baskets AS support,
    is_closed,
    is_maximal,
    is_generator,
    {{ names.of("", "item_ids", "label") }} AS labels,
    itemset_id,
    item_ids
FROM (
    SELECT stored_itemsets.*, job, segment, segments.n_baskets
    FROM stored_itemsets
    LEFT JOIN segments USING (run_id, segment_id)
    LEFT JOIN runs USING (run_id)
    WHERE is_kept
)
