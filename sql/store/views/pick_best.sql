{# In: as for counted_rules; `scope`, the columns within which rules compete; the `most` to pick in
   each; and optionally `pool`, to look at only so many rules of the highest leverage.
   Out: the picked rules with their ranks, and a row of rank 0 for each scope, all with `n_pooled`.

   Reliable rules are taken in order of leverage, one for each itemset, and passed over once an
   item of theirs is in two rows. So a pool gives the first rows of the whole answer. #}
{% import "store/views/completeness.sql" as completeness %}
{% import "store/views/measures.sql" as measures %}
{% set counted %}({% include "store/views/counted_rules.sql" %}){% endset %}
{% set in_order = "leverage DESC, confidence DESC, size ASC, itemset_id ASC, consequent_id ASC" %}
WITH RECURSIVE
    pooled AS MATERIALIZED (
        SELECT
            run_id, segment_id, itemset_id, antecedent_id, consequent_id, best_general_confidence,
            count, antecedent_count, consequent_count, n_baskets, n_items, n_segments, size, leverage, confidence
        FROM ({{ measures.measured(counted) }})
        WHERE CASE WHEN is_redundant THEN false ELSE confidence_low > best_general_confidence END
            AND (consequent_size = 1 OR run_id IN (SELECT run_id FROM {{ prefix }}runs WHERE NOT {{ completeness.has_single_consequents(ties=true) }}))
        {% if pool %}
        ORDER BY {{ in_order }}
        LIMIT {{ pool }}
        {% endif %}
    ),
    ordered AS MATERIALIZED (
        SELECT
            run_id, segment_id, itemset_id, antecedent_id, consequent_id, best_general_confidence, log_p, item_ids,
            row_number() OVER (ORDER BY {{ in_order }}) AS place
        FROM ({{ measures.tested("pooled") }})
        JOIN (SELECT run_id, itemset_id, item_ids FROM {{ itemset_rows }}) USING (run_id, itemset_id)
        WHERE is_significant
    ),
    {# Each step below scans this, so it holds no lists. #}
    members AS MATERIALIZED (
        SELECT {{ scope }}, min(place) AS place, unnest(item_ids) AS item_id
        FROM ordered
        GROUP BY {{ scope }}, item_ids
    ),
    {# `once` and `twice` are the items that are in so many rows. #}
    picks ({{ scope }}, rank, place, once, twice) AS (
        SELECT DISTINCT {{ scope }}, 0, 0::BIGINT, []::INTEGER[], []::INTEGER[] FROM pooled
        UNION ALL
        SELECT {{ scope }}, rank + 1, place, list_concat(once, item_ids), list_concat(twice, list_intersect(once, item_ids))
        FROM (
            SELECT {{ scope }}, place, list(item_id) AS item_ids
            FROM members
            WHERE place IN (
                SELECT min(place)
                FROM members
                JOIN (SELECT {{ scope }}, place AS last_place FROM picks WHERE rank < {{ most }}) USING ({{ scope }})
                WHERE place > last_place AND place NOT IN (
                    SELECT place
                    FROM members
                    SEMI JOIN (SELECT {{ scope }}, unnest(twice) AS item_id FROM picks) USING ({{ scope }}, item_id)
                )
                GROUP BY {{ scope }}
            )
            GROUP BY {{ scope }}, place
        )
        JOIN (SELECT * EXCLUDE (place) FROM picks) USING ({{ scope }})
    )
SELECT
    {{ scope }}, rank, itemset_id, antecedent_id, consequent_id, best_general_confidence, log_p,
    (SELECT count(*) FROM pooled) AS n_pooled
FROM picks
LEFT JOIN ordered USING ({{ scope }}, place)
