{# A row for each column in the trend of every kept regression. #}
{% import "store/macros/runs.sql" as runs %}
SELECT job, run_id, {{ runs.is_latest() }} AS is_latest, stored_terms.* EXCLUDE (run_id)
FROM stored_terms
JOIN runs USING (run_id)
