{# A row for the model of each kept run. Scores are accuracy for classes, and RMSE for a number. #}
SELECT
    job,
    run_id,
    n_rows - n_skipped_rows AS count,
    n_rules,
    CASE task WHEN 'classification' THEN 'accuracy' WHEN 'regression' THEN 'rmse' END AS measure,
    stored_models.* EXCLUDE (run_id)
FROM stored_models
JOIN runs USING (run_id)
