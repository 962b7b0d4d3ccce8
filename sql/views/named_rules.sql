{# In: `rule_rows` and `itemset_rows`, from the stored tables, whose schema is `prefix`.
   Out: those rules with their names, their measures and their ids.

   The measures are defined only here. Products of counts are exact up to three billion baskets.
   Every join finds a row; they are LEFT so that the planner never hashes the rules. #}
{% import "views/names.sql" as names %}
{% set with_length = "strlen(item) || ':' || item" %}
SELECT
    job,
    run_id,
    segment,
    md5(
        {{ names.joined(prefix, "antecedent_ids", with_length, "") }}
        || '>' || {{ names.joined(prefix, "consequent_ids", with_length, "") }}
    ) AS rule_id,
    '{' || {{ names.joined(prefix, "antecedent_ids", "label", ", ") }}
        || '} => {' || {{ names.joined(prefix, "consequent_ids", "label", ", ") }} || '}' AS rule,
    {{ names.of(prefix, "antecedent_ids") }} AS antecedent,
    {{ names.of(prefix, "consequent_ids") }} AS consequent,
    count,
    antecedent_count,
    consequent_count,
    count::DOUBLE / n_baskets AS support,
    count::DOUBLE / antecedent_count AS confidence,
    (count * n_baskets)::DOUBLE / (antecedent_count * consequent_count) AS lift,
    (count * n_baskets - antecedent_count * consequent_count)::DOUBLE / (n_baskets * n_baskets) AS leverage,
    CASE
        WHEN count = antecedent_count THEN 'infinity'::DOUBLE
        ELSE (antecedent_count * (n_baskets - consequent_count))::DOUBLE
            / (n_baskets * (antecedent_count - count))
    END AS conviction,
    count::DOUBLE / antecedent_count - best_general_confidence AS improvement,
    count::DOUBLE / antecedent_count <= best_general_confidence AS is_redundant,
    revenue,
    customers,
    top_customer_count::DOUBLE / count AS top_customer_share,
    anonymous_count::DOUBLE / count AS anonymous_share,
    count / expected_count AS adjusted_lift,
    {{ names.of(prefix, "antecedent_ids", "label") }} AS antecedent_labels,
    {{ names.of(prefix, "consequent_ids", "label") }} AS consequent_labels,
    itemset_id,
    antecedent_id,
    consequent_id,
    antecedent_ids,
    consequent_ids,
    best_general_confidence
FROM (
    SELECT
        rule.*,
        job,
        segment,
        n_baskets,
        whole.count,
        antecedent.count AS antecedent_count,
        consequent.count AS consequent_count,
        evidence.* EXCLUDE (run_id, itemset_id),
        antecedent.item_ids AS antecedent_ids,
        consequent.item_ids AS consequent_ids
    FROM {{ rule_rows }} AS rule
    LEFT JOIN (
        SELECT run_id, itemset_id, item_ids, count, job, segment, segments.n_baskets
        FROM {{ itemset_rows }}
        JOIN {{ prefix }}segments USING (run_id, segment_id)
        JOIN {{ prefix }}runs USING (run_id)
    ) AS consequent ON consequent.run_id = rule.run_id AND consequent.itemset_id = rule.consequent_id
    LEFT JOIN {{ itemset_rows }} AS whole
        ON whole.run_id = rule.run_id AND whole.itemset_id = rule.itemset_id
    LEFT JOIN {{ itemset_rows }} AS antecedent
        ON antecedent.run_id = rule.run_id AND antecedent.itemset_id = rule.antecedent_id
    LEFT JOIN {{ prefix }}stored_evidence AS evidence
        ON evidence.run_id = rule.run_id AND evidence.itemset_id = rule.itemset_id
)
