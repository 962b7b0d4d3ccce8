{# A row for each column in the trend of every kept regression. #}
SELECT job, run_id, run_id IN (SELECT run_id FROM latest_runs) AS is_latest, stored_terms.* EXCLUDE (run_id)
FROM stored_terms
JOIN runs USING (run_id)
