{# A row for each rule of each kept model. The last of a model is its default. #}
SELECT
    models.job,
    run_id,
    rules.position,
    rules.position = models.n_rules AS is_default,
    rules.rule,
    rules.description,
    rules.prediction,
    rules.count,
    CAST(rules.count AS DOUBLE) / models.count AS support,
    CAST(list_max(rules.class_counts) AS DOUBLE) / nullif(rules.count, 0) AS confidence,
    models.classes,
    rules.class_counts,
    rules.mean,
    rules.value,
    rules.rmse,
    rules.sql
FROM stored_model_rules AS rules
JOIN model_history AS models USING (run_id)
