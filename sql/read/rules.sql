{# In: a run and a filter. Out: the matching rows of `rule_history`, or how many there are. #}
{% import "read/matching.sql" as matching %}
{% set matches %}
FROM {{ schema }}.rule_details
WHERE {{ matching.shared(filter, "len(antecedent_ids) + len(consequent_ids)") }}
    {{ matching.holds(schema, "itemset_id", "containing", filter) }}
    {{ matching.holds(schema, "antecedent_id", "antecedent", filter) }}
    {{ matching.holds(schema, "consequent_id", "consequent", filter) }}
    {{ "AND NOT is_redundant" if filter.drop_redundant }}
{% endset %}
{% set in_order %}ORDER BY {{ filter.sort }} DESC, count DESC, antecedent_count, itemset_id, consequent_id{% endset %}
{% if counting %}
SELECT count(*) {{ matches }}
{% else %}
SELECT * EXCLUDE (itemset_id, antecedent_id, consequent_id, antecedent_ids, consequent_ids)
{{ matches }}
{{ in_order }}
{{ "LIMIT $limit" if filter.limit is not none }}
{% endif %}
