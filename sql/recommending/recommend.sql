{# In: `run`, a query for one row of `runs`; `lines`, one for the columns cart, segment and item,
   where a NULL item makes an empty cart; and `top`. The stored tables' schema is `prefix`.
   Out: up to `top` rows for each cart: the items of the most confident rules whose antecedent it
   holds, then popular items. An item that the cart holds is never offered.
   Each of two masks has `mask_bits` bits, which tests lower to reach the items without one. #}
{% import "store/macros/completeness.sql" as completeness %}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/names.sql" as names %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% set in_run = "run_id IN (SELECT run_id FROM chosen_run)" %}
{% macro spelling(text) -%}
CASE WHEN (SELECT ignores_case FROM chosen_run) THEN lower({{ text }}) ELSE {{ text }} END COLLATE "binary"
{%- endmacro %}

{% macro recommend(prefix, run, lines, top, mask_bits=63) -%}
WITH
    chosen_run AS MATERIALIZED (
        SELECT
            run_id,
            {{ completeness.has_all_rules() }} AS has_all_rules,
            {{ completeness.has_single_consequents() }} AS has_single_consequents,
            {{ runs.has_setting("ignore_case") }} AS ignores_case
        FROM ({{ run }})
    ),
    run_itemsets AS NOT MATERIALIZED (FROM {{ prefix }}stored_itemsets WHERE {{ in_run }}),
    singles AS MATERIALIZED (
        SELECT segment_id, item_id, item, label, count
        FROM (SELECT segment_id, item_ids[1] AS item_id, count FROM run_itemsets WHERE len(item_ids) = 1)
        JOIN {{ prefix }}stored_items USING (item_id)
    ),
    {# A name is an item's value, or else its label. #}
    spelled_lines AS MATERIALIZED (
        SELECT cart, segment_name, coalesce(of_value, name) COLLATE "binary" AS spelling
        FROM (SELECT line.cart, line.segment AS segment_name, {{ spelling("line.item") }} AS name FROM ({{ lines }}) AS line)
        LEFT JOIN (
            SELECT DISTINCT {{ spelling("label") }} AS name, {{ spelling("item") }} AS of_value
            FROM singles
            ANTI JOIN (SELECT {{ spelling("item") }} AS taken FROM singles) ON taken = {{ spelling("label") }}
        ) USING (name)
    ),
    {# A cart also holds the groups of its items. #}
    cart_lines AS MATERIALIZED (
        SELECT DISTINCT cart, segment_id, item_id
        FROM (
            FROM spelled_lines
            UNION ALL
            SELECT cart, segment_name, {{ spelling("ancestor") }}
            FROM spelled_lines
            JOIN (SELECT {{ spelling("item") }} AS spelling, ancestor FROM {{ prefix }}stored_ancestors WHERE {{ in_run }}) USING (spelling)
        ) AS line
        JOIN (FROM {{ prefix }}segments WHERE {{ in_run }}) AS part
            ON part.segment COLLATE "binary" IS NOT DISTINCT FROM segment_name
        LEFT JOIN (SELECT DISTINCT item_id, {{ spelling("item") }} AS spelling FROM singles) USING (spelling)
    ),
    {# Codes run from the item in fewest carts to the item in most. Each of a segment's commonest
       items also has a bit in one of two masks. #}
    item_codes AS MATERIALIZED (
        SELECT
            segment_id, item_id, code, place < 2 * {{ mask_bits }} AS has_bit,
            CASE WHEN place < {{ mask_bits }} THEN 1::BIGINT << place ELSE 0 END AS bit_1,
            CASE WHEN place >= {{ mask_bits }} AND has_bit THEN 1::BIGINT << (place - {{ mask_bits }}) ELSE 0 END AS bit_2
        FROM (
            SELECT
                segment_id, item_id,
                row_number() OVER (ORDER BY count(*) ASC, segment_id ASC, item_id ASC)::INTEGER AS code,
                row_number() OVER (PARTITION BY segment_id ORDER BY count(*) DESC, item_id DESC) - 1 AS place
            FROM cart_lines
            WHERE item_id IS NOT NULL
            GROUP BY segment_id, item_id
        )
    ),
    numbered_carts AS MATERIALIZED (
        SELECT cart, segment_id, row_number() OVER (ORDER BY cart ASC, segment_id ASC)::INTEGER AS cart_id, count(item_id) + {{ top }} AS depth
        FROM cart_lines
        GROUP BY cart, segment_id
    ),
    held AS MATERIALIZED (
        SELECT cart_id, item_id, code, bit_1, bit_2
        FROM cart_lines
        JOIN numbered_carts USING (cart, segment_id)
        JOIN item_codes USING (segment_id, item_id)
    ),
    {# The antecedents that are made of the carts' items. #}
    possible AS MATERIALIZED (
        SELECT
            itemset_id, list_sort(list(code), 'ASC') AS codes, count(*) FILTER (NOT has_bit) AS n_rare,
            bit_or(bit_1) AS needs_1, bit_or(bit_2) AS needs_2
        FROM (
            SELECT itemset_id, segment_id, len(item_ids) AS size, unnest(item_ids) AS item_id
            FROM run_itemsets
            WHERE len(item_ids) <= (SELECT max(depth) - {{ top }} FROM numbered_carts)
                AND itemset_id IN (SELECT antecedent_id FROM {{ prefix }}stored_rules WHERE {{ in_run }})
        )
        JOIN item_codes USING (segment_id, item_id)
        GROUP BY itemset_id, size
        HAVING count(*) = size
    ),
    {# A row for each rule and item that it offers, the best in place 1. Rules that cannot come
       first, as a simpler one is sure to be stored, are skipped. #}
    offers AS MATERIALIZED (
        SELECT
            row_number() OVER (ORDER BY
                confidence DESC, count DESC, size ASC, consequent_size ASC, item COLLATE "binary" ASC,
                itemset_id ASC, consequent_id ASC
            )::INTEGER AS place,
            segment_id, antecedent_id, consequent_id, item_id, confidence, lift, count
        FROM (
            {% set among = "WHERE " ~ in_run ~ " AND antecedent_id IN (SELECT itemset_id FROM possible)" %}
            {% set counted = rules.counted(prefix, runs.rows(prefix, "stored_rules", among), "run_itemsets") %}
            SELECT *, unnest(consequent_ids) AS item_id
            FROM ({{ measures.measured(counted) }})
            WHERE NOT (consequent_size > 1 AND (SELECT has_single_consequents FROM chosen_run))
                AND NOT (
                    is_redundant AND size > consequent_size + 1 AND (SELECT has_all_rules FROM chosen_run)
                    AND (best_general_confidence > consequent_support OR consequent_count = n_baskets)
                )
        )
        JOIN {{ prefix }}stored_items USING (item_id)
    ),
    ranked_offers AS MATERIALIZED (
        SELECT
            antecedent_id,
            min(place) AS best_place,
            arg_min(item_id, place) AS best_item_id,
            list_sort(list(place), 'ASC')[1:(SELECT max(depth) FROM numbered_carts)] AS places,
            bit_or(bit_1) AS gives_1, bit_or(bit_2) AS gives_2, bool_or(has_bit IS NOT true) AS gives_rare
        FROM (SELECT segment_id, antecedent_id, item_id, min(place) AS place FROM offers GROUP BY ALL)
        LEFT JOIN item_codes USING (segment_id, item_id)
        GROUP BY antecedent_id
    ),
    antecedents AS MATERIALIZED (
        SELECT
            * EXCLUDE (codes, places), codes[1] AS code_1,
            coalesce(codes[2], codes[1]) AS code_2, coalesce(codes[3], codes[1]) AS code_3
        FROM ranked_offers
        JOIN possible ON itemset_id = antecedent_id
    ),
    {# An antecedent is found by its two rarest items. The masks check its common items, and that it
       has something to give. No list passes through these joins, as each row would copy it. #}
    candidates AS MATERIALIZED (
        SELECT cart_id, antecedent_id, best_place, best_item_id, n_rare
        FROM (
            SELECT cart_id, has_1, has_2, code_1, unnest(codes[position:]) AS code_2
            FROM (
                SELECT *, unnest(codes) AS code_1, generate_subscripts(codes, 1) AS position
                FROM (
                    SELECT cart_id, list_sort(list(code), 'ASC') AS codes, bit_or(bit_1) AS has_1, bit_or(bit_2) AS has_2
                    FROM held
                    WHERE code IN (SELECT unnest([code_1, code_2]) FROM antecedents) OR bit_1 > 0 OR bit_2 > 0
                    GROUP BY cart_id
                )
            )
        )
        JOIN antecedents USING (code_1, code_2)
        WHERE ((needs_1 & ~has_1) | (needs_2 & ~has_2)) = 0
            AND (gives_rare OR ((gives_1 & ~has_1) | (gives_2 & ~has_2)) != 0)
            AND ((cart_id::BIGINT << 32) + code_3) IN (SELECT (cart_id::BIGINT << 32) + code FROM held)
    ),
    matches AS MATERIALIZED (
        SELECT * EXCLUDE (n_rare)
        FROM candidates
        ANTI JOIN (
            SELECT cart_id, antecedent_id
            FROM (FROM candidates WHERE n_rare > 3)
            JOIN (SELECT itemset_id AS antecedent_id, unnest(codes[4:n_rare]) AS code FROM possible WHERE n_rare > 3) USING (antecedent_id)
            ANTI JOIN held USING (cart_id, code)
        ) USING (cart_id, antecedent_id)
    ),
    {# Each antecedent's best offer alone shows how good an offer must be to make the list. #}
    cutoffs AS (
        SELECT cart_id, list_sort(list(place), 'ASC')[{{ top }}] AS cutoff
        FROM (SELECT cart_id, best_item_id AS item_id, min(best_place) AS place FROM matches GROUP BY ALL)
        ANTI JOIN held USING (cart_id, item_id)
        GROUP BY cart_id
    ),
    contenders AS MATERIALIZED (
        SELECT cart_id, antecedent_id, depth, coalesce(cutoff, 2147483647) AS cutoff
        FROM matches
        LEFT JOIN (SELECT cart_id, depth, cutoff FROM numbered_carts LEFT JOIN cutoffs USING (cart_id)) USING (cart_id)
        WHERE coalesce(best_place <= cutoff, true)
    ),
    by_rule AS MATERIALIZED (
        SELECT cart_id, unnest(places) AS place, generate_subscripts(places, 1) AS rank
        FROM (
            SELECT cart_id, list_sort(list(place), 'ASC')[1:{{ top }}] AS places
            FROM (
                SELECT cart_id, item_id, min(place) AS place
                FROM (
                    SELECT cart_id, cutoff, unnest(places[1:depth]) AS place
                    FROM contenders
                    JOIN ranked_offers USING (antecedent_id)
                )
                JOIN offers USING (place)
                WHERE place <= cutoff
                GROUP BY ALL
            )
            ANTI JOIN held USING (cart_id, item_id)
            GROUP BY cart_id
        )
    ),
    popular AS MATERIALIZED (
        SELECT
            segment_id, item_id,
            row_number() OVER (PARTITION BY segment_id ORDER BY count DESC, item COLLATE "binary" ASC) AS position
        FROM singles
    ),
    offered AS MATERIALIZED (SELECT * FROM by_rule JOIN offers USING (place)),
    by_popularity AS (
        SELECT cart_id, item_id, n_offered + row_number() OVER (PARTITION BY cart_id ORDER BY position ASC) AS rank
        FROM (
            SELECT
                cart_id, segment_id, coalesce(n_by_rule, 0) AS n_offered,
                unnest(generate_series(1, least(depth, (SELECT max(position) FROM popular)))) AS position
            FROM numbered_carts
            LEFT JOIN (SELECT cart_id, count(*) AS n_by_rule FROM by_rule GROUP BY cart_id) USING (cart_id)
            WHERE n_offered < {{ top }}
        )
        JOIN popular USING (segment_id, position)
        ANTI JOIN held USING (cart_id, item_id)
        ANTI JOIN offered USING (cart_id, item_id)
    ),
    used AS MATERIALIZED (
        SELECT place, confidence, lift, count, antecedent_ids, consequent_ids
        FROM (FROM offers WHERE place IN (SELECT place FROM by_rule))
        JOIN (SELECT itemset_id AS antecedent_id, item_ids AS antecedent_ids FROM run_itemsets) USING (antecedent_id)
        JOIN (SELECT itemset_id AS consequent_id, item_ids AS consequent_ids FROM run_itemsets) USING (consequent_id)
    ),
    reasons AS MATERIALIZED (
        SELECT place, confidence, lift, count, {{ names.rule(prefix) }} AS rule, {{ names.rule_id(prefix) }} AS rule_id
        FROM used
    )
SELECT
    cart, rank::INTEGER AS rank, item, label,
    CASE WHEN place IS NULL THEN 'popular' ELSE 'rule' END AS reason,
    rule, confidence, lift, count, rule_id
FROM (
    SELECT cart_id, rank, item_id, place FROM offered
    UNION ALL
    SELECT cart_id, rank, item_id, NULL FROM by_popularity WHERE rank <= {{ top }}
)
JOIN numbered_carts USING (cart_id)
JOIN {{ prefix }}stored_items USING (item_id)
LEFT JOIN reasons USING (place)
ORDER BY cart ASC, rank ASC
{%- endmacro %}
