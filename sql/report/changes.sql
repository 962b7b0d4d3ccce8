{# In: $run_id, $earlier_run_id, $apart_run_id (or NULL), $segment_id (NULL for all), and the `most`
   rows of a kind. With `most_rules`, only the commonest itemsets are compared: as many as could
   have that many rules in each run.
   Out: the first rules that rose or fell since the run apart, and that are new or dropped since the
   earlier run, one for each itemset, with how many there are of each `kind`. Those that
   a setting brought or took are of the kind `setting`.

   The comparison reads these tables by their bare names, so it sees only the chosen rows. #}
{% set in_order = "count DESC, size ASC, key ASC" %}
{% set three = "WHERE run_id IN ($run_id, $earlier_run_id, $apart_run_id::INTEGER)" %}
{% set pairs = "SELECT DISTINCT $run_id::INTEGER AS run_id, other AS earlier_run_id FROM unnest([$earlier_run_id, $apart_run_id::INTEGER]) AS others(other)" %}
{% set among = "" %}
WITH
    runs AS (FROM {{ schema }}.runs {{ three }}),
    segments AS MATERIALIZED (
        FROM {{ schema }}.segments {{ three }} AND ($segment_id::INTEGER IS NULL OR segment COLLATE "binary" IS NOT DISTINCT FROM (
            SELECT any_value(segment) FROM {{ schema }}.segments WHERE run_id = $run_id AND segment_id = $segment_id
        ))
    ),
    stored_items AS MATERIALIZED (FROM {{ schema }}.stored_items),
    {% for table in ("item_counts", "left_out", "stored_ancestors") %}
    {{ table }} AS NOT MATERIALIZED (FROM {{ schema }}.{{ table }} {{ three }}),
    {% endfor %}
    stored_recounts AS NOT MATERIALIZED (FROM {{ schema }}.stored_recounts {{ three }}),
    all_itemsets AS NOT MATERIALIZED (
        FROM (FROM {{ schema }}.stored_itemsets {{ three }}) SEMI JOIN segments USING (run_id, segment_id)
    ),
    {% if most_rules %}
    {# By value, since an item whose label has changed has two ids. #}
    keyed AS MATERIALIZED (
        SELECT run_id, itemset_id, any_value(count) AS count, count(*) AS size, hash(any_value(place), bit_xor(hash(item))) AS key
        FROM (SELECT run_id, segment_id, itemset_id, count, unnest(item_ids) AS item_id FROM all_itemsets WHERE len(item_ids) > 1)
        JOIN stored_items USING (item_id)
        JOIN (SELECT run_id, segment_id, hash(segment) AS place FROM segments) USING (run_id, segment_id)
        GROUP BY run_id, itemset_id
    ),
    commonest AS (
        {% for id in ("$run_id", "$earlier_run_id", "$apart_run_id::INTEGER") %}
        {{ "UNION" if not loop.first }}
        SELECT key
        FROM (FROM keyed WHERE run_id = {{ id }} ORDER BY {{ in_order }} LIMIT {{ most_rules // 2 }})
        QUALIFY sum(pow(2, size) - 2) OVER (ORDER BY {{ in_order }}) <= {{ most_rules }}
        {% endfor %}
    ),
    {% endif %}
    several AS MATERIALIZED (
        FROM (FROM all_itemsets WHERE len(item_ids) > 1)
        {% if most_rules %}
        SEMI JOIN (FROM keyed WHERE key IN (FROM commonest)) USING (run_id, itemset_id)
        {% endif %}
    ),
    stored_itemsets AS MATERIALIZED (
        FROM several
        UNION ALL
        FROM all_itemsets
        WHERE len(item_ids) = 1 AND item_ids[1] IN (
            SELECT item_id
            FROM stored_items
            WHERE item IN (SELECT item FROM stored_items WHERE item_id IN (SELECT unnest(item_ids) FROM several))
        )
    ),
    stored_rules AS MATERIALIZED (
        SELECT rule.*
        FROM (FROM {{ schema }}.stored_rules {{ three }}) AS rule
        {% for id in ("itemset_id", "antecedent_id", "consequent_id") %}
        SEMI JOIN stored_itemsets AS set_{{ loop.index }}
            ON set_{{ loop.index }}.run_id = rule.run_id AND set_{{ loop.index }}.itemset_id = rule.{{ id }}
        {% endfor %}
    ),
    stored_evidence AS (FROM {{ schema }}.stored_evidence WHERE false),
    kinds AS (
        SELECT *, unnest([
            CASE WHEN earlier_run_id = $apart_run_id::INTEGER THEN shift END,
            CASE WHEN earlier_run_id = $earlier_run_id THEN CASE WHEN setting IS NULL THEN nullif(change, 'kept') ELSE 'setting' END END
        ]) AS kind
        FROM ({% include "store/views/compared_rules.sql" %})
    ),
    collapsed AS (
        SELECT *, count(*) OVER (PARTITION BY kind) AS n_rules
        FROM kinds
        WHERE kind IS NOT NULL
        QUALIFY row_number() OVER (
            PARTITION BY kind, segment, items
            ORDER BY CASE WHEN kind = shift THEN abs(z) END DESC, greatest(confidence, earlier_confidence) DESC, rule_id ASC
        ) = 1
    )
SELECT
    kind, n_rules, segment, antecedent, consequent, change, crossed, setting, count, earlier_count, confidence, earlier_confidence,
    row_number() OVER (
        PARTITION BY kind
        ORDER BY CASE WHEN kind = shift THEN abs(z) END DESC, abs(count - earlier_count) DESC NULLS LAST,
            greatest(count, earlier_count) DESC, segment ASC, rule_id ASC
    ) AS place
FROM collapsed
QUALIFY place <= {{ most }}
ORDER BY place ASC, kind ASC
