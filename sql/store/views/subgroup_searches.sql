{# A row for each kept run of `subgroups`, even if it found none: the question, and the totals. #}
{% import "store/macros/runs.sql" as runs %}
SELECT job, run_id, {{ runs.is_latest() }} AS is_latest, stored_searches.* EXCLUDE (run_id)
FROM stored_searches
JOIN runs USING (run_id)
