{# A row for each rule and class, of every kept model. `first_count` leaves out the rows that an
   earlier rule covers, which makes a difference only in a set. #}
{% import "store/macros/runs.sql" as runs %}
SELECT
    job,
    run_id,
    {{ runs.is_latest() }} AS is_latest,
    position,
    class,
    count,
    CAST(count AS DOUBLE) / nullif(rule_count, 0) AS share,
    first_count,
    total_count
FROM (
    SELECT
        models.job,
        run_id,
        rules.position,
        rules.count AS rule_count,
        unnest(models.classes) AS class,
        unnest(rules.class_counts) AS count,
        unnest(rules.first_counts) AS first_count,
        unnest(models.class_counts) AS total_count
    FROM stored_model_rules AS rules
    JOIN model_history AS models USING (run_id)
)
