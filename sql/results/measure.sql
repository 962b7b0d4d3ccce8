{# In: four lists of counts, and what else the first rule's measures follow from.
   Out: a row of measures for each place in the lists. #}
{% import "store/views/measures.sql" as measures %}
{% set counted %}(
    SELECT
        generate_subscripts($counts::BIGINT[], 1) AS place,
        unnest($counts::BIGINT[]) AS count,
        unnest($antecedent_counts::BIGINT[]) AS antecedent_count,
        unnest($consequent_counts::BIGINT[]) AS consequent_count,
        unnest($basket_counts::BIGINT[]) AS n_baskets,
        $size::BIGINT AS size, $n_items::BIGINT AS n_items, $n_segments::BIGINT AS n_segments,
        $best::DOUBLE AS best_general_confidence
){% endset %}
SELECT * EXCLUDE (place, best_general_confidence, n_items, n_segments, size, log_p, log_adjusted_p)
FROM ({{ measures.tested("(" ~ measures.measured(counted) ~ ")") }})
ORDER BY place ASC
