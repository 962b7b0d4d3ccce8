{# In: $run_id, and the options of pick_best. Out: its picks from that run. #}
{% set prefix = schema ~ "." %}
{% set rule_rows = "(FROM " ~ prefix ~ "stored_rules WHERE run_id = $run_id)" %}
{% set itemset_rows = "(FROM " ~ prefix ~ "stored_itemsets WHERE run_id = $run_id)" %}
{% include "store/views/pick_best.sql" %}
