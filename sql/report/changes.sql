{# In: $run_id, $earlier_run_id, $apart_run_id (or NULL), $segment_id (NULL for all), and the `most`
   rows of a kind. With `most_rules`, only the commonest itemsets are compared: as many as could
   have that many rules in each run.
   Out: the first rules that rose or fell since the run apart, and that are new or dropped since the
   earlier run, one for each itemset, with how many there are of each `kind`. Those that
   a setting brought or took are of the kind `setting`. Those that only moved with their consequent's
   sales are each a `follower`, and have one row for that consequent. #}
{% from "store/macros/comparisons.sql" import compared_rules %}
{% set commonest_first = "count DESC, size ASC, key ASC" %}
{% set in_three_runs = "WHERE run_id IN ($run_id, $earlier_run_id, $apart_run_id::INTEGER)" %}
{% set pairs %}
SELECT DISTINCT $run_id::INTEGER AS run_id, other AS earlier_run_id
FROM unnest([$earlier_run_id, $apart_run_id::INTEGER]) AS others(other)
{% endset %}
WITH
    few_runs AS (FROM {{ schema }}.runs {{ in_three_runs }}),
    {# A segment has the same name in every run, but not the same id. #}
    few_segments AS MATERIALIZED (
        FROM {{ schema }}.segments {{ in_three_runs }}
            AND ($segment_id::INTEGER IS NULL OR segment COLLATE "binary" IS NOT DISTINCT FROM (
                SELECT any_value(segment) FROM {{ schema }}.segments WHERE run_id = $run_id AND segment_id = $segment_id
            ))
    ),
    few_stored_items AS MATERIALIZED (FROM {{ schema }}.stored_items),
    {% for table in ("item_counts", "left_out", "stored_ancestors", "stored_context_items", "stored_recounts", "stored_evidence", "stored_verdicts") %}
    few_{{ table }} AS NOT MATERIALIZED (FROM {{ schema }}.{{ table }} {{ in_three_runs }}),
    {% endfor %}
    all_itemsets AS NOT MATERIALIZED (
        FROM (FROM {{ schema }}.stored_itemsets {{ in_three_runs }}) SEMI JOIN few_segments USING (run_id, segment_id)
    ),
    {% if most_rules %}
    {# An itemset's key is made of its items' values, since an item whose label has changed has two ids. #}
    keyed AS MATERIALIZED (
        SELECT
            run_id, itemset_id, any_value(count) AS count, count(*) AS size,
            hash(any_value(segment_key), bit_xor(hash(item))) AS key
        FROM (SELECT run_id, segment_id, itemset_id, count, unnest(item_ids) AS item_id FROM all_itemsets WHERE len(item_ids) > 1)
        JOIN few_stored_items USING (item_id)
        JOIN (SELECT run_id, segment_id, hash(segment) AS segment_key FROM few_segments) USING (run_id, segment_id)
        GROUP BY run_id, itemset_id
    ),
    {# An itemset of k items can have 2^k - 2 rules. One that is common in any run is compared in all. #}
    commonest AS (
        {% for id in ("$run_id", "$earlier_run_id", "$apart_run_id::INTEGER") %}
        {{ "UNION" if not loop.first }}
        SELECT key
        FROM (FROM keyed WHERE run_id = {{ id }} ORDER BY {{ commonest_first }} LIMIT {{ most_rules // 2 }})
        QUALIFY sum(pow(2, size) - 2) OVER (ORDER BY {{ commonest_first }}) <= {{ most_rules }}
        {% endfor %}
    ),
    {% endif %}
    compared_itemsets AS MATERIALIZED (
        FROM (FROM all_itemsets WHERE len(item_ids) > 1)
        {% if most_rules %}
        SEMI JOIN (FROM keyed WHERE key IN (FROM commonest)) USING (run_id, itemset_id)
        {% endif %}
    ),
    {# Their items are needed singly too, under each id that they have had. #}
    few_stored_itemsets AS MATERIALIZED (
        FROM compared_itemsets
        UNION ALL
        FROM all_itemsets
        WHERE len(item_ids) = 1 AND item_ids[1] IN (
            SELECT item_id
            FROM few_stored_items
            WHERE item IN (SELECT item FROM few_stored_items WHERE item_id IN (SELECT unnest(item_ids) FROM compared_itemsets))
        )
    ),
    few_stored_rules AS MATERIALIZED (
        SELECT rule.*
        FROM (FROM {{ schema }}.stored_rules {{ in_three_runs }}) AS rule
        {% for part in ("itemset", "antecedent", "consequent") %}
        SEMI JOIN few_stored_itemsets AS {{ part }}
            ON {{ part }}.run_id = rule.run_id AND {{ part }}.itemset_id = rule.{{ part }}_id
        {% endfor %}
    ),
    {# Where the earlier run is also the run apart, a rule can both cross and shift, and has two rows. #}
    kinds AS (
        SELECT *, unnest([
            CASE WHEN earlier_run_id = $apart_run_id::INTEGER THEN
                CASE moved_by WHEN 'consequent' THEN 'follower' ELSE shift END
            END,
            CASE WHEN earlier_run_id = $earlier_run_id THEN
                CASE WHEN setting IS NULL THEN nullif(change, 'kept') ELSE 'setting' END
            END
        ]) AS kind
        FROM ({{ compared_rules("few_", pairs, among="") }})
    ),
    collapsed AS (
        SELECT *, count(*) OVER (PARTITION BY kind) AS n_rules
        FROM kinds
        WHERE kind IS NOT NULL
        QUALIFY row_number() OVER (
            PARTITION BY kind, segment, CASE kind WHEN 'follower' THEN consequent ELSE items END
            ORDER BY CASE WHEN kind = shift THEN abs(z) END DESC, holds DESC NULLS LAST,
                greatest(confidence, earlier_confidence) DESC, rule_id ASC
        ) = 1
    )
SELECT
    kind, n_rules, segment, antecedent, consequent, change, crossed, setting,
    count, earlier_count, antecedent_count, earlier_antecedent_count, confidence, earlier_confidence, lift, earlier_lift,
    consequent_support, earlier_consequent_support,
    row_number() OVER (
        PARTITION BY kind
        ORDER BY CASE WHEN kind = shift THEN abs(z) END DESC, holds DESC NULLS LAST,
            abs(count - earlier_count) DESC NULLS LAST, greatest(count, earlier_count) DESC, segment ASC, rule_id ASC
    ) AS place
FROM collapsed
QUALIFY place <= {{ most }}
ORDER BY place ASC, kind ASC
