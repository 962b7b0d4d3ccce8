{# In: as for counted_rules. With `untested`, the p-values are left out; with `has_log_p`,
   `rule_rows` bring the result of the test along. `latest` may be a WHERE clause that admits their runs.
   Or else `sorted_rows`, which are counted and have their evidence already, and keep their order.
   Out: those rules with their names, their measures and their ids. #}
{% import "store/views/names.sql" as names %}
{% import "store/views/measures.sql" as measures %}
{% set joins = sorted_rows is undefined %}
{% set counted %}({% if joins %}{% include "store/views/counted_rules.sql" %}{% else %}{{ sorted_rows }}{% endif %}){% endset %}
{% set evidence = "revenue, customers, top_customer_share, anonymous_share, adjusted_lift" %}
{% set measured = "(" ~ measures.measured(counted) ~ ")" %}
SELECT
    job,
    run_id,
    segment,
    {{ names.rule_id(prefix, all_named is defined and "antecedent_key") }} AS rule_id,
    {{ names.rule(prefix, all_named is defined and "antecedent_text") }} AS rule,
    {{ names.of(prefix, "antecedent_ids") }} AS antecedent,
    {{ names.of(prefix, "consequent_ids") }} AS consequent,
    count,
    antecedent_count,
    consequent_count,
    n_baskets,
    * EXCLUDE (job, run_id, segment, count, antecedent_count, consequent_count, n_baskets,
        {{ "antecedent_text, antecedent_key," if all_named is defined }}
        {{ "keeps_limit, revenue, customers, top_customer_count, anonymous_count, expected_count" if joins else evidence }}),
    {{ measures.evidence() if joins else evidence }},
    {{ names.of(prefix, "antecedent_ids", "label") }} AS antecedent_labels,
    {{ names.of(prefix, "consequent_ids", "label") }} AS consequent_labels
FROM {{ measured if untested is defined and untested else "(" ~ measures.tested(measured, has_log_p is defined) ~ ")" }}
{% if joins %}
LEFT JOIN (FROM {{ prefix }}stored_evidence {{ latest if latest is defined }}) USING (run_id, itemset_id)
{% include "store/views/keep_limit.sql" %}
{% endif %}
