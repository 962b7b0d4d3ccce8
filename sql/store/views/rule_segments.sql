{# For each job's latest run with --by: a row for each rule that any segment has and each mined
   segment, with the rule's counts there and a verdict against the other segments taken together.

   A rule is weakest where it was not found, so the counts come from the itemsets. One that is
   missing from a complete run is below the segment's min_count, and verdicts allow for any such count. #}
{% import "store/views/completeness.sql" as completeness %}
{% import "store/views/measures.sql" as measures %}
{% import "store/views/names.sql" as names %}
{% set cells %}(
    SELECT
        found.* EXCLUDE (item_ids, segment_ids), segment, n_baskets,
        list_contains(segment_ids, part.segment_id) AS is_found,
        whole.count, antecedent.count AS antecedent_count, consequent.count AS consequent_count,
        NULL::DOUBLE AS best_general_confidence,
        CASE WHEN antecedent.count IS NOT NULL THEN coalesce(whole.count, CASE WHEN is_complete THEN min_count - 1 END) END AS most,
        CASE WHEN most IS NOT NULL THEN coalesce(whole.count, 0) END AS fewest,
        CASE WHEN most IS NOT NULL THEN antecedent.count END AS trials
    FROM found
    JOIN (FROM segments WHERE NOT is_too_small) AS part ON part.run_id = found.run_id
    {% for side, ids in (("whole", "item_ids"), ("antecedent", "antecedent_ids"), ("consequent", "consequent_ids")) %}
    LEFT JOIN run_itemsets AS {{ side }}
        ON {{ side }}.run_id = found.run_id AND {{ side }}.segment_id = part.segment_id AND {{ side }}.item_ids = found.{{ ids }}
    {% endfor %}
){% endset %}
WITH
    segmented AS (
        SELECT job, run_id, {{ completeness.has_all_itemsets() }} AS is_complete
        FROM latest_runs
        WHERE list_contains(json_keys(settings), 'by')
    ),
    run_itemsets AS NOT MATERIALIZED (FROM stored_itemsets WHERE run_id IN (SELECT run_id FROM segmented)),
    {# Named before any join, which would copy the list of all items for each row. #}
    named AS MATERIALIZED (
        SELECT
            run_id, item_ids, segment_ids, antecedent_ids, consequent_ids,
            {{ names.rule_id("") }} AS rule_id,
            {{ names.rule("") }} AS rule,
            {{ names.of("", "antecedent_ids") }} AS antecedent,
            {{ names.of("", "consequent_ids") }} AS consequent
        FROM (
            SELECT run_id, item_ids, antecedent_ids, consequent_ids, list(segment_id) AS segment_ids
            FROM stored_rules
            JOIN run_itemsets USING (run_id, itemset_id)
            {% for side in ("antecedent", "consequent") %}
            JOIN (SELECT run_id, itemset_id AS {{ side }}_id, item_ids AS {{ side }}_ids FROM run_itemsets) USING (run_id, {{ side }}_id)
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
        WHEN {{ measures.wilson("fewest", "trials", "-") }} > {{ measures.wilson("other_most", "other_trials", "+") }} THEN 'stronger'
        WHEN {{ measures.wilson("most", "trials", "+") }} < {{ measures.wilson("other_fewest", "other_trials", "-") }} THEN 'weaker'
        ELSE 'unclear'
    END AS verdict,
    is_found, n_baskets, count, antecedent_count, consequent_count,
    support, confidence, confidence_low, confidence_high, lift, leverage,
    CASE WHEN other_fewest = other_most THEN {{ measures.over("other_fewest", "other_trials") }} END AS confidence_elsewhere
FROM (
    SELECT
        *,
        {% for column in ("fewest", "most", "trials") %}
        (coalesce(sum({{ column }}) OVER same_rule, 0) - coalesce({{ column }}, 0))::BIGINT AS other_{{ column }}{{ "," if not loop.last }}
        {% endfor %}
    FROM ({{ measures.measured(cells) }})
    {# With the names among the keys, a filter on any of them applies before the segments multiply the rows. #}
    WINDOW same_rule AS (PARTITION BY job, run_id, rule_id, rule, antecedent, consequent)
)
