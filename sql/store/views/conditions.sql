{# A row for each condition of every kept rule and subgroup. A subgroup's position is its rank. #}
SELECT
    job,
    run_id,
    run_id IN (SELECT run_id FROM latest_runs) AS is_latest,
    kind,
    stored_conditions.* EXCLUDE (run_id)
FROM stored_conditions
JOIN runs USING (run_id)
