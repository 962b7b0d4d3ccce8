{# A row for each kept run of `subgroups`, even if it found none: the question, and the totals. #}
SELECT job, run_id, run_id IN (SELECT run_id FROM latest_runs) AS is_latest, stored_searches.* EXCLUDE (run_id)
FROM stored_searches
JOIN runs USING (run_id)
