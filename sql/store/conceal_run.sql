{# In: a run, with new values for the columns that may quote one of its settings. #}
UPDATE {{ schema }}.runs
SET source = $source, settings = $settings, error = $error, notices = $notices
WHERE run_id = $run_id
