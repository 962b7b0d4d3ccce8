{# In: a run and a filter. Out: the matching rows of `itemset_history`, or how many there are. #}
{% import "results/matching.sql" as matching %}
SELECT {{ "count(*)" if counting else "* EXCLUDE (itemset_id, item_ids)" }}
FROM {{ schema }}.itemset_details
WHERE run_id = $run_id {{ matching.shared(filter, "size") }}
    {{ matching.holds(schema, "itemset_id", "containing", filter) }}
    {{ "AND is_closed" if filter.closed }}
    {{ "AND is_maximal" if filter.maximal }}
    {{ "AND is_generator" if filter.generators }}
{% if not counting %}
ORDER BY {{ filter.sort }} DESC, count DESC, itemset_id ASC
{{ "LIMIT " ~ filter.limit if filter.limit is not none }}
{% endif %}
