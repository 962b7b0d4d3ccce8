{# In: a run and a filter; with `best`, the $picked_ columns of the best rules.
   Out: the matching rows of `rule_history` or `best_rules`, or how many there are. #}
{% import "results/matching.sql" as matching %}
{% set conditions %}
    {{ matching.shared(filter, "size") }}
    {{ matching.bounded(filter) }}
    {{ "AND NOT is_redundant" if filter.drop_redundant }}
    {{ "AND is_significant" if filter.significant }}
{% endset %}
{% set prefix = schema ~ "." %}
{% set itemset_rows = schema ~ ".stored_itemsets" %}
{% set described = "store/views/worded_rules.sql" if filter.best else "store/views/named_rules.sql" %}
{% set in_order %}
    ORDER BY
    {% if filter.best and not filter.sort %}
        segment_id ASC, rank ASC
    {% else %}
        {# The logarithms still differ where a p-value is too small for a double. #}
        {{ {"p_value": "log_p ASC", "adjusted_p_value": "log_adjusted_p ASC"}.get(filter.sort, (filter.sort or "lift") ~ " DESC") }} NULLS LAST,
        count DESC, antecedent_count ASC, itemset_id ASC, consequent_id ASC
    {% endif %}
{% endset %}
{% set matches %}
    {% with
        rule_rows = "with_items",
        untested = not filter.needs_test and (counting or not filter.best)
    %}
    FROM ({% include described %})
    {% endwith %}
    WHERE run_id = $run_id {{ conditions }}
{% endset %}
WITH with_items AS NOT MATERIALIZED (
    SELECT *
    {% if filter.best %}
    FROM (
        SELECT $run_id::INTEGER AS run_id
        {% for column in ("best_general_confidence", "log_p") %}
        , unnest($picked_{{ column }}::DOUBLE[]) AS {{ column }}
        {% endfor %}
        {% for column in ("rank", "itemset_id", "antecedent_id", "consequent_id") %}
        , unnest($picked_{{ column }}::INTEGER[]) AS {{ column }}
        {% endfor %}
    )
    {% else %}
    FROM {{ schema }}.stored_rules
    {% endif %}
    WHERE run_id = $run_id
        {{ matching.holds(schema, "itemset_id", "containing", filter) }}
        {{ matching.holds(schema, "antecedent_id", "antecedent", filter) }}
        {{ matching.holds(schema, "consequent_id", "consequent", filter) }}
)
{% if counting %}
SELECT count(*) {{ matches if conditions | trim else "FROM with_items" }}
{% elif filter.best %}
SELECT * EXCLUDE ({% include "store/views/rule_internals.sql" %}) {{ matches }} {{ in_order }}
{{ "LIMIT " ~ filter.limit if filter.limit is not none }}
{% elif filter.limit is none %}
{# A sort holds all its rows, so they get their names and measures as they leave it. #}
{% set sorted_rows %}
    SELECT
        job, run_id, segment, count, antecedent_count, consequent_count, n_baskets,
        itemset_id, antecedent_id, consequent_id, antecedent_ids, consequent_ids, best_general_confidence,
        segment_id, n_items, n_segments, size, consequent_size,
        revenue, customers, top_customer_share, anonymous_share, adjusted_lift
    {{ matches }} {{ in_order }}
{% endset %}
SELECT * EXCLUDE ({% include "store/views/rule_internals.sql" %})
FROM ({% include "store/views/named_rules.sql" %})
{% else %}
{# Names cost far more than measures, so the first rows are chosen before any is named. #}
, first_rows AS MATERIALIZED (
    SELECT run_id, itemset_id, antecedent_id, consequent_id, best_general_confidence
    {{ matches }} {{ in_order }}
    LIMIT {{ filter.limit }}
)
SELECT * EXCLUDE ({% include "store/views/rule_internals.sql" %})
FROM ({% with rule_rows = "first_rows" %}{% include "store/views/named_rules.sql" %}{% endwith %})
WHERE run_id = $run_id
{{ in_order }}
{% endif %}
