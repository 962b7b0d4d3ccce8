{# A row for each of the rules to read first, in each segment of each job's latest run. #}
{% from "store/macros/sentences.sql" import worded %}
{% import "store/macros/best.sql" as best %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% set latest = "WHERE " ~ runs.is_latest() %}
{% set itemset_rows = runs.rows("", "stored_itemsets", latest) %}
WITH
    contenders AS MATERIALIZED ({{ best.contenders("", latest) }}),
    picked AS MATERIALIZED ({{ best.picks("", latest, "contenders", "contenders", scope="run_id, segment_id", most=n_best_rules) }})
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ worded(rules.named("", "picked", itemset_rows, among=latest)) }})
ORDER BY run_id ASC, segment_id ASC, rank ASC
