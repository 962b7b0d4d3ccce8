{# In: four lists of counts, with a place for each rule; and what the test needs of the first rule.
   Out: a row of measures for each place in the lists. Those of the test hold for the first alone.

   `falls_short` says that the count is significantly below the expected one. That errs on the high
   side for staples, so the gap must be wide too. A longer rule may fall short only of a more general
   rule, so its lift must be below 1 as well. #}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/significance.sql" as significance %}
WITH
    counted AS (
        SELECT
            generate_subscripts($counts::BIGINT[], 1) AS place,
            unnest($counts::BIGINT[]) AS count,
            unnest($antecedent_counts::BIGINT[]) AS antecedent_count,
            unnest($consequent_counts::BIGINT[]) AS consequent_count,
            unnest($basket_counts::BIGINT[]) AS n_baskets,
            $size::BIGINT AS size,
            $n_items::BIGINT AS n_items,
            $n_segments::BIGINT AS n_segments,
            $is_textbook::BOOLEAN AS is_textbook,
            $expected_count::DOUBLE AS tested_expectation,
            $z::DOUBLE AS z,
            $revenue::DOUBLE AS revenue,
            $best::DOUBLE AS best_general_confidence
    ),
    measured AS ({{ measures.measured("counted") }})
SELECT
    * EXCLUDE (place, revenue, best_general_confidence, {{ significance.inputs }}, {{ significance.workings }}),
    {{ measures.extra_revenue() }} AS extra_revenue,
    {{ significance.would_pass("$z_of_baskets::DOUBLE") }} AS passes_by_baskets,
    {{ significance.would_pass("-coalesce($z_of_baskets::DOUBLE, phi * sqrt(n_baskets))") }}
        AND adjusted_lift <= 0.8
        AND (size = 2 OR leverage < 0) AS falls_short
FROM ({{ significance.tested(significance.expected("measured")) }})
ORDER BY place ASC
