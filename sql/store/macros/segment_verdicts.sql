{% import "store/macros/completeness.sql" as completeness %}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/names.sql" as names %}
{% import "store/macros/runs.sql" as runs %}

{# In: `run_rows`, some rows of `runs`, of which only those with --by count.
   Out: a row for each mined segment and each rule that any segment of the run has, with the rule's
   counts there, and a verdict against the other segments taken together.

   A rule is weakest where it was not found, so the counts come from the itemsets. #}
{% macro segment_verdicts(prefix, run_rows) -%}
WITH
    segmented AS (
        SELECT job, run_id, {{ completeness.has_all_itemsets() }} AS is_complete
        FROM {{ run_rows }}
        WHERE {{ runs.has_setting("by") }}
    ),
    run_itemsets AS NOT MATERIALIZED (FROM {{ prefix }}stored_itemsets WHERE run_id IN (SELECT run_id FROM segmented)),
    {# A row for each rule, with the segments that have it. It is named before any join, which would
       copy the list of all items for each row. #}
    named AS MATERIALIZED (
        SELECT run_id, item_ids, segment_ids, antecedent_ids, consequent_ids, {{ names.rule_columns(prefix) }}
        FROM (
            SELECT run_id, item_ids, antecedent_ids, consequent_ids, list(segment_id) AS segment_ids
            FROM {{ prefix }}stored_rules
            JOIN run_itemsets USING (run_id, itemset_id)
            {% for side in ("antecedent", "consequent") %}
            JOIN (SELECT run_id, itemset_id AS {{ side }}_id, item_ids AS {{ side }}_ids FROM run_itemsets)
                USING (run_id, {{ side }}_id)
            {% endfor %}
            GROUP BY ALL
        )
    ),
    found AS (FROM named JOIN segmented USING (run_id))
SELECT
    job, run_id, rule_id, rule, antecedent, consequent, segment,
    CASE
        WHEN trials IS NULL THEN CASE WHEN is_complete THEN 'rare' END
        WHEN other_trials = 0 THEN CASE WHEN is_complete THEN 'only here' END
        WHEN {{ measures.wilson_low("fewest", "trials") }} > {{ measures.wilson_high("other_most", "other_trials") }}
            THEN 'stronger'
        WHEN {{ measures.wilson_high("most", "trials") }} < {{ measures.wilson_low("other_fewest", "other_trials") }}
            THEN 'weaker'
        ELSE 'unclear'
    END AS verdict,
    is_found, n_baskets, count, antecedent_count, consequent_count,
    support, confidence, confidence_low, confidence_high, lift, leverage,
    CASE WHEN other_fewest = other_most THEN {{ measures.confidence("other_fewest", "other_trials") }} END
        AS confidence_elsewhere
FROM {{ with_other_segments(measures.measured(in_each_segment(prefix, "found", "run_itemsets"))) }}
{%- endmacro %}

{# Out: a row for each rule and mined segment, with the counts that the run has there.
   Of `trials` baskets with the antecedent, between `fewest` and `most` have the consequent too: an
   itemset that a complete run lacks may have any count below min_count. All three are NULL where
   that much is not known. #}
{% macro in_each_segment(prefix, rule_rows, itemset_rows) -%}
(
    SELECT
        {{ rule_rows }}.* EXCLUDE (item_ids, segment_ids),
        segment,
        n_baskets,
        list_contains(segment_ids, part.segment_id) AS is_found,
        whole.count,
        antecedent.count AS antecedent_count,
        consequent.count AS consequent_count,
        NULL::DOUBLE AS best_general_confidence,
        CASE WHEN antecedent.count IS NOT NULL THEN
            coalesce(whole.count, CASE WHEN is_complete THEN min_count - 1 END)
        END AS most,
        CASE WHEN most IS NOT NULL THEN coalesce(whole.count, 0) END AS fewest,
        CASE WHEN most IS NOT NULL THEN antecedent.count END AS trials
    FROM {{ rule_rows }}
    JOIN (FROM {{ prefix }}segments WHERE NOT is_too_small) AS part ON part.run_id = {{ rule_rows }}.run_id
    {% for side, ids in (("whole", "item_ids"), ("antecedent", "antecedent_ids"), ("consequent", "consequent_ids")) %}
    LEFT JOIN {{ itemset_rows }} AS {{ side }}
        ON {{ side }}.run_id = {{ rule_rows }}.run_id
        AND {{ side }}.segment_id = part.segment_id
        AND {{ side }}.item_ids = {{ rule_rows }}.{{ ids }}
    {% endfor %}
)
{%- endmacro %}

{# Out: the rows of a query, each with the sums over the same rule's other segments. #}
{% macro with_other_segments(query) -%}
(
    SELECT
        *,
        {% for column in ("fewest", "most", "trials") %}
        (coalesce(sum({{ column }}) OVER same_rule, 0) - coalesce({{ column }}, 0))::BIGINT
            AS other_{{ column }}{{ "," if not loop.last }}
        {% endfor %}
    FROM ({{ query }})
    {# With the names among the keys, a filter on any of them applies before the segments multiply the rows. #}
    WINDOW same_rule AS (PARTITION BY job, run_id, rule_id, rule, antecedent, consequent)
)
{%- endmacro %}
