{# The run that is current for each job and kind. #}
SELECT *
FROM runs
WHERE run_id IN (SELECT max(run_id) FROM runs WHERE status = 'succeeded' GROUP BY job COLLATE "binary", kind)
