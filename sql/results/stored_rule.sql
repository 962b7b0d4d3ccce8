{# In: $run_id, and a rule's $itemset_id, $antecedent_id and $consequent_id.
   Out: one row, with NULL for what the run lacks. A rule and its mirror image have one test, so
   the latter's will do for a rule that the run did not keep. #}
WITH
    rule AS (
        FROM {{ schema }}.stored_rules
        WHERE run_id = $run_id AND antecedent_id = $antecedent_id AND consequent_id = $consequent_id
    ),
    earned AS (
        FROM {{ schema }}.stored_side_revenues
        WHERE run_id = $run_id AND itemset_id = $itemset_id AND consequent_id = $consequent_id
    ),
    verdict AS (
        FROM {{ schema }}.stored_verdicts
        WHERE run_id = $run_id AND itemset_id = $itemset_id
            AND consequent_id = CASE WHEN EXISTS (FROM rule) THEN $consequent_id ELSE $antecedent_id END
    )
SELECT
    (SELECT best_general_confidence FROM rule) AS best_general_confidence,
    (SELECT antecedent_revenue FROM earned) AS antecedent_revenue,
    (SELECT consequent_revenue FROM earned) AS consequent_revenue,
    max(expected_count) AS expected_count,
    max(z) AS z,
    max(z_of_baskets) AS z_of_baskets
FROM verdict
