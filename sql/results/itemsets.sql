{# In: $run_id, a `filter` with its values, and whether one is only `counting`.
   Out: the matching rows of `itemset_history` in order, or how many there are. #}
{% import "results/matching.sql" as matching %}
SELECT {{ "count(*)" if counting else "* EXCLUDE (itemset_id, item_ids)" }}
FROM {{ schema }}.itemset_details
WHERE run_id = $run_id
    {{ matching.shared_conditions(filter) }}
    {{ matching.holds(schema, "itemset_id", "containing", filter.containing) }}
    {{ "AND is_closed" if filter.closed }}
    {{ "AND is_maximal" if filter.maximal }}
    {{ "AND is_generator" if filter.generators }}
{% if not counting %}
ORDER BY {{ filter.sort }} DESC, count DESC, itemset_id ASC
{{ matching.limit(filter) }}
{% endif %}
