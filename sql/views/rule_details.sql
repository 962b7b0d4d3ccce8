{# Every stored rule with its names, its measures and its ids. The measures are defined only here.
   Products of counts are exact in BIGINT up to three billion baskets. #}
{% import "views/names.sql" as names %}
{% set with_length = "strlen(item) || ':' || item" %}
SELECT
    job,
    run_id,
    segment,
    md5(
        {{ names.joined("antecedent_ids", with_length, "") }}
        || '>' || {{ names.joined("consequent_ids", with_length, "") }}
    ) AS rule_id,
    '{' || {{ names.joined("antecedent_ids", "label", ", ") }}
        || '} => {' || {{ names.joined("consequent_ids", "label", ", ") }} || '}' AS rule,
    {{ names.of("antecedent_ids") }} AS antecedent,
    {{ names.of("consequent_ids") }} AS consequent,
    count,
    antecedent_count,
    consequent_count,
    count / n_baskets AS support,
    count / antecedent_count AS confidence,
    (count * n_baskets) / (antecedent_count * consequent_count) AS lift,
    (count * n_baskets - antecedent_count * consequent_count) / (n_baskets * n_baskets) AS leverage,
    CASE
        WHEN count = antecedent_count THEN CAST('infinity' AS DOUBLE)
        ELSE (antecedent_count * (n_baskets - consequent_count))
            / (n_baskets * (antecedent_count - count))
    END AS conviction,
    count / antecedent_count - best_general_confidence AS improvement,
    count / antecedent_count <= best_general_confidence AS is_redundant,
    {{ names.of("antecedent_ids", "label") }} AS antecedent_labels,
    {{ names.of("consequent_ids", "label") }} AS consequent_labels,
    itemset_id,
    antecedent_id,
    consequent_id,
    antecedent_ids,
    consequent_ids
FROM (
    SELECT
        runs.job,
        rule.*,
        segments.segment,
        segments.n_baskets,
        whole.count,
        antecedent.count AS antecedent_count,
        consequent.count AS consequent_count,
        antecedent.item_ids AS antecedent_ids,
        consequent.item_ids AS consequent_ids
    FROM stored_rules AS rule
    JOIN stored_itemsets AS whole
        ON whole.run_id = rule.run_id AND whole.itemset_id = rule.itemset_id
    JOIN stored_itemsets AS antecedent
        ON antecedent.run_id = rule.run_id AND antecedent.itemset_id = rule.antecedent_id
    JOIN stored_itemsets AS consequent
        ON consequent.run_id = rule.run_id AND consequent.itemset_id = rule.consequent_id
    JOIN segments ON segments.run_id = rule.run_id AND segments.segment_id = consequent.segment_id
    JOIN runs ON runs.run_id = rule.run_id
)
