{# In: $run_id, whether that run `is_textbook`, a `filter` with its values, and whether one is only `counting`.
   Out: the matching rows of `rule_history` in order, or how many there are. #}
{% import "results/matching.sql" as matching %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% import "store/macros/significance.sql" as significance %}
{% set prefix = schema ~ "." %}
{% set among = "WHERE run_id = $run_id" %}
{% set itemset_rows = prefix ~ "stored_itemsets" %}

{% if filter.significant %}
{% set rule_rows = significance.may_be_significant(prefix, among, is_textbook) %}
{% else %}
{% set rule_rows = runs.rows(prefix, "stored_rules", among) %}
{% endif %}
{% set from_matches = matching.from_rules(schema, rule_rows, filter, is_textbook) %}
{% set order_by = matching.order_of_rules(filter.sort or "lift") %}

{% if counting and not matching.rule_conditions(filter) | trim %}
SELECT count(*) FROM {{ matching.with_items(schema, rule_rows, filter) }}

{% elif counting %}
SELECT count(*) {{ from_matches }}

{% elif filter.limit is none %}
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ rules.named_after_sorting(prefix, from_matches ~ order_by, is_textbook) }})

{% else %}
{# Names cost far more than measures, so the first rows are chosen before any is named. #}
WITH first_rows AS MATERIALIZED (
    SELECT run_id, {{ rules.stored_columns }}
    {{ from_matches }}
    {{ order_by }}
    {{ matching.limit(filter) }}
)
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ rules.named(prefix, "first_rows", itemset_rows, among, may_be_textbook=is_textbook) }})
WHERE run_id = $run_id
{{ order_by }}
{% endif %}
