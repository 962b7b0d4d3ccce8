{# The rules to read first, for each segment of each job's latest run. #}
{% set latest = "WHERE run_id IN (SELECT run_id FROM latest_runs)" %}
{% set prefix, scope, most, pool = "", "run_id, segment_id", n_best_rules, none %}
{% set rule_rows = "(FROM stored_rules " ~ latest ~ ")" %}
{% set itemset_rows = "(FROM stored_itemsets " ~ latest ~ ")" %}
WITH picked AS MATERIALIZED (
    SELECT * EXCLUDE (segment_id, n_pooled) FROM ({% include "store/views/pick_best.sql" %}) WHERE rank > 0
)
SELECT * EXCLUDE ({% include "store/views/rule_internals.sql" %})
FROM ({% with rule_rows = "picked" %}{% include "store/views/worded_rules.sql" %}{% endwith %})
ORDER BY run_id ASC, segment_id ASC, rank ASC
