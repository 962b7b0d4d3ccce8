{# A row for each of the rules to read first, in each segment of each job's latest run. #}
{% from "store/macros/sentences.sql" import worded %}
{% import "store/macros/best.sql" as best %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% set latest = "WHERE " ~ runs.is_latest() %}
{% set itemset_rows = runs.rows("", "stored_itemsets", latest) %}
WITH picked AS MATERIALIZED (
    SELECT * EXCLUDE (segment_id, n_pooled)
    FROM ({{ best.picks("", latest, scope="run_id, segment_id", most=n_best_rules) }})
    WHERE rank > 0
)
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ worded(rules.named("", "picked", itemset_rows, among=latest, has_log_p=true)) }})
ORDER BY run_id ASC, segment_id ASC, rank ASC
