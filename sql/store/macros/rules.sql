{# From stored rules, which are only ids, to the rows that users see: `counted` finds their counts,
   and `named` adds their measures and their names. #}
{% from "store/macros/keep_limit.sql" import keep_limit %}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/names.sql" as names %}
{% import "store/macros/runs.sql" as runs %}
{% import "store/macros/significance.sql" as significance %}

{# The columns of `stored_rules`, other than `run_id`. #}
{% set stored_columns = "itemset_id, antecedent_id, consequent_id, best_general_confidence" %}
{# The columns with which `counted` leads the way to a rule's names and measures. #}
{% set working_columns = stored_columns ~ ", antecedent_ids, consequent_ids, segment_id, consequent_size, " ~ significance.inputs %}
{# The columns of `named` that users do not see. #}
{% set internals = working_columns ~ ", " ~ significance.workings %}
{% set counts = "count, antecedent_count, consequent_count, n_baskets" %}

{# In: `rule_rows` like those of `stored_rules`, and `itemset_rows` that include their itemsets.
   Out: a row for each rule, with its items' ids and all that its measures follow from.
   `names_antecedents` writes each antecedent out once, and not once for each of its rules, which
   pays when most of the rules are wanted.

   Every join finds a row; they are LEFT so that the planner never hashes the rules. #}
{% macro counted(prefix, rule_rows, itemset_rows, names_antecedents=false) -%}
(
    SELECT
        rule.*,
        job,
        segment,
        consequent.segment_id,
        n_baskets,
        n_items,
        n_segments,
        is_textbook,
        whole.count,
        antecedent.count AS antecedent_count,
        consequent.count AS consequent_count,
        {% if names_antecedents %}
        antecedent_text,
        antecedent_key,
        {% endif %}
        antecedent.item_ids AS antecedent_ids,
        consequent.item_ids AS consequent_ids,
        antecedent.size + consequent.size AS size,
        consequent.size AS consequent_size
    FROM {{ rule_rows }} AS rule
    LEFT JOIN (
        SELECT
            run_id, itemset_id, item_ids, len(item_ids) AS size, count,
            job, segment, segment_id, segments.n_baskets, n_items, n_segments, is_textbook
        FROM {{ itemset_rows }}
        LEFT JOIN {{ significance.segments(prefix) }} AS segments USING (run_id, segment_id)
        LEFT JOIN (SELECT run_id, job, {{ significance.is_textbook() }} AS is_textbook FROM {{ prefix }}runs) USING (run_id)
    ) AS consequent ON consequent.run_id = rule.run_id AND consequent.itemset_id = rule.consequent_id
    LEFT JOIN {{ itemset_rows }} AS whole
        ON whole.run_id = rule.run_id AND whole.itemset_id = rule.itemset_id
    LEFT JOIN (
        SELECT
            *,
            {% if names_antecedents %}
            {{ names.side_text(prefix, "item_ids") }} AS antecedent_text,
            {{ names.side_key(prefix, "item_ids") }} AS antecedent_key,
            {% endif %}
            len(item_ids) AS size
        FROM {{ itemset_rows }}
    ) AS antecedent ON antecedent.run_id = rule.run_id AND antecedent.itemset_id = rule.antecedent_id
)
{%- endmacro %}

{# In: as for `counted`. `among` may narrow what else is read to the rules' runs.
   Out: as for `counted`, with the measures and the expected count, ready for `significance.tested`. #}
{% macro weighed(prefix, rule_rows, itemset_rows, among="", names_antecedents=false) -%}
{% set with_verdicts = significance.with_verdicts(prefix, rule_rows, among) %}
{{ significance.expected("(" ~ measures.measured(counted(prefix, with_verdicts, itemset_rows, names_antecedents)) ~ ")") }}
{%- endmacro %}

{# In: `rule_rows` like those of `stored_rules`. Out: as for `weighed`, with the verdict. #}
{% macro judged(prefix, rule_rows, among, may_be_textbook=true) -%}
{% set measured = weighed(prefix, rule_rows, runs.rows(prefix, "stored_itemsets", among), among) %}
({{ significance.tested(measured, with_p_value=false, may_be_textbook=may_be_textbook) }})
{%- endmacro %}

{# Out: as for `judged`, for the reliable rules of some runs. #}
{% macro reliable(prefix, among, may_be_textbook=true) -%}
{% set rule_rows = significance.may_be_significant(prefix, among, may_be_textbook) %}
{% set measured = weighed(prefix, rule_rows, runs.rows(prefix, "stored_itemsets", among), among) %}
{% set clear = "(FROM " ~ measured ~ " WHERE " ~ significance.is_clear() ~ ")" %}
(FROM ({{ significance.tested(clear, with_p_value=false, may_be_textbook=may_be_textbook) }}) WHERE is_significant)
{%- endmacro %}

{# In: as for `weighed`, and the options of `significance.tested`.
   Out: a row for each rule, with its names, its measures, its evidence and the `internals`. #}
{% macro named(prefix, rule_rows, itemset_rows, among="", names_antecedents=false, with_p_value=true, may_be_textbook=true) -%}
{% set measured = weighed(prefix, rule_rows, itemset_rows, among, names_antecedents) %}
{{ select_named(prefix, measures.evidence(), "keeps_limit, " ~ measures.evidence_inputs, names_antecedents) }}
FROM (
    FROM ({{ significance.tested(measured, with_p_value, may_be_textbook) }})
    LEFT JOIN {{ runs.rows(prefix, "stored_evidence", among) }} USING (run_id, itemset_id)
    LEFT JOIN {{ runs.rows(prefix, "stored_side_revenues", among) }} USING (run_id, itemset_id, consequent_id)
    {{ keep_limit() }}
)
{%- endmacro %}

{# Out: as for `named`, for all the rules of some runs. Without `with_test`, the verdicts are not to be read. #}
{% macro all_named(prefix, among, with_test=true) -%}
{{ named(
    prefix,
    runs.rows(prefix, "stored_rules", among),
    runs.rows(prefix, "stored_itemsets", among),
    among=among,
    names_antecedents=true,
    with_p_value=with_test,
    may_be_textbook=with_test
) }}
{%- endmacro %}

{# In: `from_and_order`, the clauses of a query that filters and sorts the rows of `named`.
   Out: as for `named`, in that order. A sort holds all its rows, so only the counts and the ids go
   into it, and they get their names and measures as they leave. No join follows to disturb them. #}
{% macro named_after_sorting(prefix, from_and_order, may_be_textbook) -%}
{% set sorted_rows %}
(
    SELECT job, run_id, segment, {{ counts }}, {{ working_columns }}, {{ measures.evidence_outputs }}, {{ measures.revenues }}
    {{ from_and_order }}
)
{% endset %}
{{ select_named(prefix, measures.evidence_outputs, measures.evidence_outputs) }}
FROM ({{ significance.tested(significance.expected("(" ~ measures.measured(sorted_rows) ~ ")"), may_be_textbook=may_be_textbook) }})
{%- endmacro %}

{# The SELECT clause that puts a rule's columns in the manual's order. The `evidence` comes after
   the other measures, and the `spent` columns are left out from among those. #}
{% macro select_named(prefix, evidence, spent, names_antecedents=false) -%}
SELECT
    job,
    run_id,
    segment,
    {% if names_antecedents %}
    {{ names.rule_columns(prefix, left_text="antecedent_text", left_key="antecedent_key") }},
    {% else %}
    {{ names.rule_columns(prefix) }},
    {% endif %}
    {{ counts }},
    * EXCLUDE (
        job, run_id, segment, {{ counts }}, expected_count, adjusted_lift, {{ measures.revenues }},
        {% if names_antecedents %}
        antecedent_text, antecedent_key,
        {% endif %}
        {{ spent }}
    ),
    {{ evidence }},
    adjusted_lift,
    {{ names.of(prefix, "antecedent_ids", "label") }} AS antecedent_labels,
    {{ names.of(prefix, "consequent_ids", "label") }} AS consequent_labels,
    expected_count,
    {{ measures.revenues }},
    {{ measures.extra_revenue() }} AS extra_revenue
{%- endmacro %}

{# In: `rule_rows` with the columns of the view `rules`. Out: a row for each item of each rule. #}
{% macro one_row_per_item(rule_rows) -%}
SELECT
    job, run_id, segment, rule_id,
    unnest(list_concat(
        list_resize([]::VARCHAR[], len(antecedent), 'antecedent'),
        list_resize([]::VARCHAR[], len(consequent), 'consequent')
    )) AS side,
    unnest(list_concat(antecedent, consequent)) AS item,
    unnest(list_concat(antecedent_labels, consequent_labels)) AS label
FROM {{ rule_rows }}
{%- endmacro %}
