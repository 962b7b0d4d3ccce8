{# The rules of each job's latest run. Each scan is filtered, so that history costs nothing. #}
{% set latest = "WHERE run_id IN (SELECT run_id FROM latest_runs)" %}
{% set prefix, all_named = "", true %}
{% set rule_rows = "(FROM stored_rules " ~ latest ~ ")" %}
{% set itemset_rows = "(FROM stored_itemsets " ~ latest ~ ")" %}
SELECT * EXCLUDE ({% include "store/views/rule_internals.sql" %})
FROM ({% include "store/views/named_rules.sql" %})
