{# In: $run_id, a `filter` with its values, and whether one is only `counting`. If the filter asks for
   the best rules, the $picked_ lists hold the columns of best.sql.
   Out: the matching rows of `rule_history` or `best_rules` in order, or how many there are. #}
{% from "store/macros/sentences.sql" import worded %}
{% import "results/matching.sql" as matching %}
{% import "store/macros/rules.sql" as rules %}
{% set prefix = schema ~ "." %}
{% set itemset_rows = prefix ~ "stored_itemsets" %}

{% set conditions %}
    {{ matching.shared_conditions(filter) }}
    {{ matching.within_bounds("at_least", ">=", filter.at_least) }}
    {{ matching.within_bounds("at_most", "<=", filter.at_most) }}
    {{ "AND NOT is_redundant" if filter.drop_redundant }}
    {{ "AND is_significant" if filter.significant }}
{% endset %}

{# The test of significance is slow to plan, so it is here only if a condition or the order needs it,
   or if these very rows are returned. #}
{% set from_matches %}
    {% if filter.best %}
    {% set with_test = filter.needs_test or not counting %}
    FROM ({{ worded(rules.named(prefix, "with_items", itemset_rows, with_test=with_test, has_log_p=true)) }})
    {% else %}
    FROM ({{ rules.named(prefix, "with_items", itemset_rows, with_test=filter.needs_test) }})
    {% endif %}
    WHERE run_id = $run_id {{ conditions }}
{% endset %}

{% set order_by %}
    ORDER BY
    {% if filter.best and not filter.sort %}
        segment_id ASC, rank ASC
    {% else %}
        {# The logarithms still differ where a p-value is too small for a double. #}
        {% if filter.sort == "p_value" %}
        log_p ASC NULLS LAST,
        {% elif filter.sort == "adjusted_p_value" %}
        log_adjusted_p ASC NULLS LAST,
        {% else %}
        {{ filter.sort or "lift" }} DESC NULLS LAST,
        {% endif %}
        count DESC, antecedent_count ASC, itemset_id ASC, consequent_id ASC
    {% endif %}
{% endset %}

{# The rules that have the items asked for, which is decided by ids alone. #}
WITH with_items AS NOT MATERIALIZED (
    SELECT *
    {% if filter.best %}
    FROM (
        SELECT
            $run_id::INTEGER AS run_id,
            unnest($picked_best_general_confidence::DOUBLE[]) AS best_general_confidence,
            unnest($picked_log_p::DOUBLE[]) AS log_p,
            unnest($picked_rank::INTEGER[]) AS rank,
            unnest($picked_itemset_id::INTEGER[]) AS itemset_id,
            unnest($picked_antecedent_id::INTEGER[]) AS antecedent_id,
            unnest($picked_consequent_id::INTEGER[]) AS consequent_id
    )
    {% else %}
    FROM {{ schema }}.stored_rules
    {% endif %}
    WHERE run_id = $run_id
        {{ matching.holds(schema, "itemset_id", "containing", filter.containing) }}
        {{ matching.holds(schema, "antecedent_id", "antecedent", filter.antecedent) }}
        {{ matching.holds(schema, "consequent_id", "consequent", filter.consequent) }}
)
{% if counting and not conditions | trim %}
SELECT count(*) FROM with_items

{% elif counting %}
SELECT count(*) {{ from_matches }}

{% elif filter.best %}
SELECT * EXCLUDE ({{ rules.internals }})
{{ from_matches }}
{{ order_by }}
{{ matching.limit(filter) }}

{% elif filter.limit is none %}
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ rules.named_after_sorting(prefix, from_matches ~ order_by) }})

{% else %}
{# Names cost far more than measures, so the first rows are chosen before any is named. #}
, first_rows AS MATERIALIZED (
    SELECT run_id, {{ rules.stored_columns }}
    {{ from_matches }}
    {{ order_by }}
    {{ matching.limit(filter) }}
)
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ rules.named(prefix, "first_rows", itemset_rows) }})
WHERE run_id = $run_id
{{ order_by }}
{% endif %}
