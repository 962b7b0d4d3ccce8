{# A row for each item and each of its substitutes, in every run of `substitutes`. #}
SELECT
    job,
    run_id,
    segment,
    item,
    label,
    rank,
    substitute,
    substitute_label,
    score,
    customers,
    shared_customers,
    expected_customers,
    together,
    expected_together,
    shared_customers / customers::DOUBLE AS shared_share,
    covered_customers / customers::DOUBLE AS covered_share
FROM stored_substitutes
JOIN segments USING (run_id, segment_id)
JOIN runs USING (run_id)
