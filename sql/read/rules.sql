{# In: a run and a filter. Out: the matching rows of `rule_history`, or how many there are. #}
{% import "read/matching.sql" as matching %}
{% set conditions %}
    {{ matching.shared(filter, "len(antecedent_ids) + len(consequent_ids)") }}
    {{ "AND NOT is_redundant" if filter.drop_redundant }}
{% endset %}
{% set prefix = schema ~ "." %}
{% set itemset_rows = schema ~ ".stored_itemsets" %}
{% set in_order %}
    ORDER BY {{ filter.sort }} DESC, count DESC, antecedent_count ASC, itemset_id ASC, consequent_id ASC
{% endset %}
{% set matches %}
    FROM ({% with rule_rows = "with_items" %}{% include "views/named_rules.sql" %}{% endwith %})
    WHERE run_id = $run_id {{ conditions }}
{% endset %}
WITH with_items AS NOT MATERIALIZED (
    SELECT * FROM {{ schema }}.stored_rules
    WHERE run_id = $run_id
        {{ matching.holds(schema, "itemset_id", "containing", filter) }}
        {{ matching.holds(schema, "antecedent_id", "antecedent", filter) }}
        {{ matching.holds(schema, "consequent_id", "consequent", filter) }}
)
{% if counting %}
SELECT count(*) {{ matches if conditions | trim else "FROM with_items" }}
{% elif filter.limit is none %}
SELECT * EXCLUDE ({% include "views/rule_internals.sql" %}) {{ matches }} {{ in_order }}
{% else %}
{# Names cost far more than measures, so the first rows are chosen before any is named. #}
, first_rows AS MATERIALIZED (
    SELECT run_id, itemset_id, antecedent_id, consequent_id, best_general_confidence
    {{ matches }} {{ in_order }}
    LIMIT {{ filter.limit }}
)
SELECT * EXCLUDE ({% include "views/rule_internals.sql" %})
FROM ({% with rule_rows = "first_rows" %}{% include "views/named_rules.sql" %}{% endwith %})
WHERE run_id = $run_id
{{ in_order }}
{% endif %}
