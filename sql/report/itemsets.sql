{# In: $run_id, $segment_id and $items. Out: a row for each stored itemset that has no other item. #}
{% from "report/within.sql" import itemsets_within %}
{% import "store/macros/names.sql" as names %}
SELECT {{ names.of(schema ~ ".", "item_ids") }} AS items, count, is_closed, is_maximal
FROM ({{ itemsets_within(schema, "WHERE run_id = $run_id AND segment_id = $segment_id") }})
