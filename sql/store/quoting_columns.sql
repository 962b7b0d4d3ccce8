{# In: a $job. Out: a row for each of its runs, with the columns that conceal_run.sql replaces. #}
SELECT run_id, source, settings, error, notices
FROM {{ schema }}.runs
WHERE job = $job
