{# Picks the rules to read first. Reliable rules are taken in order of leverage, one for each
   itemset, and passed over once an item of theirs is in two rows. #}
{% import "store/macros/completeness.sql" as completeness %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% import "store/macros/significance.sql" as significance %}

{% set in_order = "leverage DESC, confidence DESC, size ASC, itemset_id ASC, consequent_id ASC" %}

{# In: the `scope`, which is the columns within which rules compete, and the `most` to pick in each.
   A `pool` looks at only so many rules of the highest leverage, and so gives the first rows of the
   whole answer.
   Out: a row for each picked rule with its rank, and one of rank 0 for each scope, all with `n_pooled`. #}
{% macro picks(prefix, among, scope, most, pool=none) -%}
{% set rule_rows = runs.rows(prefix, "stored_rules", among) %}
{% set itemset_rows = runs.rows(prefix, "stored_itemsets", among) %}
WITH RECURSIVE
    {# Only a clear rule can be reliable, so the others are spared the slow test. A rule with several
       consequents is left out where the run has a rule for each of them. #}
    pooled AS MATERIALIZED (
        SELECT
            run_id, segment_id, {{ rules.stored_columns }}, {{ rules.counts }}, {{ significance.inputs }},
            leverage, confidence, confidence_low, is_redundant
        FROM {{ rules.weighed(prefix, rule_rows, itemset_rows, among) }}
        WHERE {{ significance.is_clear() }}
            AND (consequent_size = 1 OR run_id IN (
                SELECT run_id FROM {{ prefix }}runs WHERE NOT {{ completeness.has_single_consequents(overlook_ties=true) }}
            ))
        {% if pool %}
        ORDER BY {{ in_order }}
        LIMIT {{ pool }}
        {% endif %}
    ),
    reliable AS MATERIALIZED (
        SELECT
            run_id, segment_id, {{ rules.stored_columns }}, log_p, item_ids,
            row_number() OVER (ORDER BY {{ in_order }}) AS place
        FROM ({{ significance.tested("pooled") }})
        JOIN (SELECT run_id, itemset_id, item_ids FROM {{ itemset_rows }}) USING (run_id, itemset_id)
        WHERE {{ significance.is_reliable() }}
    ),
    {# A row for each item of each itemset's first rule. Every pick scans this, so it holds no lists. #}
    members AS MATERIALIZED (
        SELECT {{ scope }}, min(place) AS place, unnest(item_ids) AS item_id
        FROM reliable
        GROUP BY {{ scope }}, item_ids
    ),
    {# Each round picks one rule in each scope. `once` and `twice` are the items that are in at least
       so many of the picks so far. #}
    picks ({{ scope }}, rank, place, once, twice) AS (
        SELECT DISTINCT {{ scope }}, 0, 0::BIGINT, []::INTEGER[], []::INTEGER[] FROM pooled
        UNION ALL
        SELECT
            {{ scope }}, rank + 1, place,
            list_concat(once, item_ids),
            list_concat(twice, list_intersect(once, item_ids))
        FROM (
            SELECT {{ scope }}, place, list(item_id) AS item_ids
            FROM members
            WHERE place IN ({{ next_places("members", "picks", scope, most) }})
            GROUP BY {{ scope }}, place
        )
        JOIN (SELECT * EXCLUDE (place) FROM picks) USING ({{ scope }})
    )
SELECT {{ scope }}, rank, {{ rules.stored_columns }}, log_p, (SELECT count(*) FROM pooled) AS n_pooled
FROM picks
LEFT JOIN reliable USING ({{ scope }}, place)
{%- endmacro %}

{# Out: for each scope that has room, the first place after its last pick with no item that is in
   two picks already. #}
{% macro next_places(members, last_picks, scope, most) -%}
SELECT min(place)
FROM {{ members }}
JOIN (SELECT {{ scope }}, place AS last_place FROM {{ last_picks }} WHERE rank < {{ most }}) USING ({{ scope }})
WHERE place > last_place AND place NOT IN (
    SELECT place
    FROM {{ members }}
    SEMI JOIN (SELECT {{ scope }}, unnest(twice) AS item_id FROM {{ last_picks }}) USING ({{ scope }}, item_id)
)
GROUP BY {{ scope }}
{%- endmacro %}
