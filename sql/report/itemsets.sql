{# In: $run_id, $segment_id and $items. Out: the stored itemsets that have no other item. #}
{% import "store/views/names.sql" as names %}
SELECT {{ names.of(schema ~ ".", "item_ids") }} AS items, count, is_closed, is_maximal
FROM ({% with among = "WHERE run_id = $run_id AND segment_id = $segment_id" %}{% include "report/within.sql" %}{% endwith %})
