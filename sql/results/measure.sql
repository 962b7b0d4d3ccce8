{# In: four lists of counts, with a place for each rule; and the first rule's $size and $best general
   confidence, its segment's $n_items and its run's $n_segments.
   Out: a row of measures for each place in the lists. #}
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
            $best::DOUBLE AS best_general_confidence
    ),
    measured AS ({{ measures.measured("counted") }})
SELECT * EXCLUDE (place, best_general_confidence, {{ significance.inputs }}, {{ significance.workings }})
FROM ({{ significance.tested("measured") }})
ORDER BY place ASC
