{# Picks the rules to read first. Reliable rules are taken in order of their evidence, one for each
   itemset. A rule is passed over if an item of it is in the family of an earlier pick, or is in two
   earlier picks.

   Two items are *tied* if a reliable rule holds both. An item is in a pick's *family* if it is tied
   to two of the pick's items, or strongly to one. So flavours, which are all tied to each other, make
   a family. The partners of a staple do not, and nor does a chain, as no family grows any further.
   In a hierarchy, an item is also strongly tied to the groups that it is in. #}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% import "store/macros/significance.sql" as significance %}

{# The least adjusted lift of a strong tie. An item in over a fifth of the baskets can have none. #}
{% set strong_lift = 5 %}
{# Longer rules seldom tie items that no shorter one does, and would cost the square of their size. #}
{% set longest_tying_rule = 3 %}
{# So many rules contend when none is reliable. #}
{% set n_closest = 5000 %}

{# A rule and its mirror image have the same evidence, so the confidence chooses between them. #}
{% set in_order %}
is_redundant ASC, has_huge_group ASC, consequent_size > 1 ASC, round(log_adjusted_p, 6) ASC NULLS LAST, round(count - expected_count, 6) DESC,
confidence DESC, size ASC, itemset_id ASC, consequent_id ASC
{% endset %}

{# Out: a row for each reliable rule, or with `closest`, for each of the rules that come nearest to
   that. It has the columns of `stored_rules`, the rule's `item_ids`, and its `place` in the order. #}
{% macro contenders(prefix, among, may_be_textbook=true, closest=false) -%}
{% set itemset_rows = runs.rows(prefix, "stored_itemsets", among) %}
SELECT
    run_id, segment_id, {{ rules.stored_columns }}, item_ids, adjusted_lift,
    {{ significance.is_reliable() }} AS is_reliable,
    row_number() OVER (ORDER BY {{ in_order }}) AS place
{% if closest %}
FROM (
    FROM {{ with_huge_groups(prefix, rules.judged(prefix, runs.rows(prefix, "stored_rules", among), among, may_be_textbook)) }}
    ORDER BY {{ in_order }}
    LIMIT {{ n_closest }}
)
{% else %}
FROM {{ with_huge_groups(prefix, rules.reliable(prefix, among, may_be_textbook)) }}
{% endif %}
JOIN (SELECT run_id, itemset_id, item_ids FROM {{ itemset_rows }}) USING (run_id, itemset_id)
{# Any two patterns that meet in some baskets make a rule of two items to two, which is no news. #}
WHERE consequent_size = 1 OR consequent_size = size - 1
{%- endmacro %}

{# A department that is in most baskets may go with an item, but nobody can act on that. #}
{% macro with_huge_groups(prefix, judged_rules) -%}
(
    SELECT
        *,
        greatest(antecedent_support, consequent_support) > 0.5
            AND run_id IN (SELECT run_id FROM {{ prefix }}runs WHERE {{ runs.has_setting("hierarchy") }}) AS has_huge_group
    FROM {{ judged_rules }}
)
{%- endmacro %}

{# In: the name of the rows of `contenders`, and the `candidates`, which are those of them that may be
   picked; the `scope`, which is the columns within which rules compete; the `most` to pick in each;
   and a list of the `asked_ids` of items that may be in any number of picks.
   Out: a row like those of `stored_rules` for each picked rule, with its rank. #}
{% macro picks(prefix, among, contenders, candidates, scope, most, asked_ids="[]::INTEGER[]") -%}
WITH RECURSIVE
    {# A row for each item of each itemset's first rule. Every pick scans this, so it holds no lists. #}
    members AS MATERIALIZED (
        SELECT {{ scope }}, min(place) AS place, unnest(item_ids) AS item_id
        FROM {{ candidates }}
        GROUP BY {{ scope }}, item_ids
    ),
    {# A row for each item and each other that it is tied to. #}
    all_ties AS MATERIALIZED ({{ ties_of_rules(contenders) }} UNION ALL {{ ties_of_groups(prefix, among) }}),
    {# Whoever asks for an item wants to see its own family. #}
    other_ties AS MATERIALIZED (
        FROM all_ties
        ANTI JOIN (
            SELECT run_id, other_id FROM all_ties WHERE is_strong AND list_contains({{ asked_ids }}, item_id)
        ) USING (run_id, other_id)
        WHERE NOT list_contains({{ asked_ids }}, item_id)
    ),
    {# Each round picks one rule in each scope. `shown` has the items of the picks so far, and
       `barred` those that no later pick may have. #}
    picks ({{ scope }}, rank, place, shown, barred) AS (
        SELECT DISTINCT {{ scope }}, 0, 0::BIGINT, []::INTEGER[], []::INTEGER[] FROM members
        UNION ALL
        SELECT
            {{ scope }}, rank + 1, place,
            list_concat(shown, item_ids),
            list_concat(barred, list_concat(family, list_intersect(shown, item_ids)))
        FROM ({{ families("members", "other_ties", next_places("members", "picks", scope, most, asked_ids)) }})
        JOIN (SELECT {{ scope }}, place, item_ids FROM {{ contenders }}) USING (place)
        JOIN (SELECT * EXCLUDE (place) FROM picks) USING ({{ scope }})
    )
SELECT run_id, rank, {{ rules.stored_columns }}
FROM (SELECT rank, place FROM picks)
JOIN {{ contenders }} USING (place)
{%- endmacro %}

{# A rule of any segment ties its items in the whole run. #}
{% macro ties_of_rules(contenders) -%}
SELECT run_id, item_id, other_id, max(adjusted_lift) >= {{ strong_lift }} AS is_strong
FROM (
    SELECT run_id, adjusted_lift, item_id, unnest(item_ids) AS other_id
    FROM (
        SELECT run_id, adjusted_lift, item_ids, unnest(item_ids) AS item_id
        FROM {{ contenders }}
        WHERE is_reliable AND len(item_ids) <= {{ longest_tying_rule }}
    )
)
WHERE item_id <> other_id
GROUP BY run_id, item_id, other_id
{%- endmacro %}

{% macro ties_of_groups(prefix, among) -%}
SELECT
    run_id,
    unnest([member.item_id, its_group.item_id]) AS item_id,
    unnest([its_group.item_id, member.item_id]) AS other_id,
    true AS is_strong
FROM {{ runs.rows(prefix, "stored_ancestors", among) }} AS ancestry
JOIN {{ prefix }}stored_items AS member ON member.item COLLATE "binary" = ancestry.item
JOIN {{ prefix }}stored_items AS its_group ON its_group.item COLLATE "binary" = ancestry.ancestor
{%- endmacro %}

{# Out: a row for each of the `places`, with the list of the items in its rule's `family`. #}
{% macro families(members, ties, places) -%}
SELECT place, coalesce(list(other_id) FILTER (WHERE is_in_family), []::INTEGER[]) AS family
FROM (
    SELECT place, other_id, count(other_id) > 1 OR bool_or(is_strong) AS is_in_family
    FROM (FROM {{ members }} WHERE place IN ({{ places }}))
    LEFT JOIN {{ ties }} USING (run_id, item_id)
    GROUP BY place, other_id
)
GROUP BY place
{%- endmacro %}

{# Out: for each scope that has room, the first place after its last pick with no barred item. #}
{% macro next_places(members, last_picks, scope, most, asked_ids) -%}
SELECT min(place)
FROM {{ members }}
JOIN (SELECT {{ scope }}, place AS last_place FROM {{ last_picks }} WHERE rank < {{ most }}) USING ({{ scope }})
WHERE place > last_place AND place NOT IN (
    SELECT place
    FROM {{ members }}
    SEMI JOIN (SELECT {{ scope }}, unnest(barred) AS item_id FROM {{ last_picks }}) USING ({{ scope }}, item_id)
    WHERE NOT list_contains({{ asked_ids }}, item_id)
)
GROUP BY {{ scope }}
{%- endmacro %}
