{# A row for each condition of every kept rule and subgroup. A subgroup's position is its rank. #}
{% import "store/macros/runs.sql" as runs %}
SELECT
    job,
    run_id,
    {{ runs.is_latest() }} AS is_latest,
    kind,
    stored_conditions.* EXCLUDE (run_id)
FROM stored_conditions
JOIN runs USING (run_id)
