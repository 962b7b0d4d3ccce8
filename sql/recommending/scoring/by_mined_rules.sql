{# The third stage, for a run of `mine`. Out: `ranked_by_mined_rules`, which has the items of the
   most confident rules whose antecedent a cart holds, and then popular items.
   Each of two masks has `mask_bits` bits, which tests lower to reach the items without one. #}
{% from "recommending/scoring/chosen_run.sql" import in_run, is_of %}
{% import "store/macros/completeness.sql" as completeness %}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/names.sql" as names %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}

{% macro by_mined_rules(prefix, top, no_filler, mask_bits) -%}
    run_itemsets AS NOT MATERIALIZED (FROM {{ prefix }}stored_itemsets WHERE {{ in_run }}),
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
            FROM held
            WHERE {{ is_of("mine") }}
            GROUP BY segment_id, item_id
        )
    ),
    coded_lines AS MATERIALIZED (
        SELECT cart_id, code, bit_1, bit_2 FROM held JOIN item_codes USING (segment_id, item_id)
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
       first, as a simpler one is sure to be stored, are skipped. One that makes its item no likelier
       than it is anyway says only that the item is popular, so it is no reason. #}
    offers AS MATERIALIZED (
        SELECT
            row_number() OVER (ORDER BY
                confidence DESC, count DESC, size ASC, consequent_size ASC, item COLLATE "binary" ASC,
                itemset_id ASC, consequent_id ASC
            )::INTEGER AS place,
            segment_id, antecedent_id, consequent_id, item_id, confidence, lift, count,
            count * n_baskets > antecedent_count * item_count AS is_reason
        FROM (
            {% set among = "WHERE " ~ in_run ~ " AND antecedent_id IN (SELECT itemset_id FROM possible)" %}
            {% set counted = rules.counted(prefix, runs.rows(prefix, "stored_rules", among), "run_itemsets") %}
            SELECT *, unnest(consequent_ids) AS item_id
            FROM ({{ measures.measured(counted) }})
            WHERE NOT (consequent_size > 1 AND (SELECT {{ completeness.has_single_consequents() }} FROM chosen_run))
                AND NOT (
                    is_redundant AND size > consequent_size + 1
                    AND (best_general_confidence > consequent_support OR consequent_count = n_baskets)
                    AND (SELECT {{ completeness.has_all_rules() }} FROM chosen_run)
                )
        )
        JOIN (SELECT segment_id, item_id, item, count AS item_count FROM offerable) USING (segment_id, item_id)
        WHERE is_reason OR NOT {{ no_filler }}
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
                    FROM coded_lines
                    WHERE code IN (SELECT unnest([code_1, code_2]) FROM antecedents) OR bit_1 > 0 OR bit_2 > 0
                    GROUP BY cart_id
                )
            )
        )
        JOIN antecedents USING (code_1, code_2)
        WHERE ((needs_1 & ~has_1) | (needs_2 & ~has_2)) = 0
            AND (gives_rare OR ((gives_1 & ~has_1) | (gives_2 & ~has_2)) != 0)
            AND ((cart_id::BIGINT << 32) + code_3) IN (SELECT (cart_id::BIGINT << 32) + code FROM coded_lines)
    ),
    matches AS MATERIALIZED (
        SELECT * EXCLUDE (n_rare)
        FROM candidates
        ANTI JOIN (
            SELECT cart_id, antecedent_id
            FROM (FROM candidates WHERE n_rare > 3)
            JOIN (SELECT itemset_id AS antecedent_id, unnest(codes[4:n_rare]) AS code FROM possible WHERE n_rare > 3) USING (antecedent_id)
            ANTI JOIN coded_lines USING (cart_id, code)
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
        FROM offerable
        WHERE {{ is_of("mine") }} AND NOT {{ no_filler }}
    ),
    offered AS MATERIALIZED (SELECT * FROM by_rule JOIN offers USING (place)),
    by_popularity AS (
        SELECT cart_id, item_id, n_offered + row_number() OVER (PARTITION BY cart_id ORDER BY position ASC) AS rank
        FROM (
            SELECT
                cart_id, segment_id, coalesce(n_by_rule, 0) AS n_offered,
                unnest(generate_series(1, least(depth, (SELECT count(*) FROM popular)))) AS position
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
        FROM (FROM offers WHERE is_reason AND place IN (SELECT place FROM by_rule))
        JOIN (SELECT itemset_id AS antecedent_id, item_ids AS antecedent_ids FROM run_itemsets) USING (antecedent_id)
        JOIN (SELECT itemset_id AS consequent_id, item_ids AS consequent_ids FROM run_itemsets) USING (consequent_id)
    ),
    reasons AS MATERIALIZED (
        SELECT place, confidence, lift, count, {{ names.rule(prefix) }} AS rule, {{ names.rule_id(prefix) }} AS rule_id
        FROM used
    ),
    ranked_by_mined_rules AS (
        SELECT * EXCLUDE (place), CASE WHEN rule IS NULL THEN 'popular' ELSE 'rule' END AS reason, confidence AS score
        FROM (
            SELECT cart_id, rank, item_id, place FROM offered
            UNION ALL
            SELECT cart_id, rank, item_id, NULL FROM by_popularity WHERE rank <= {{ top }}
        )
        LEFT JOIN reasons USING (place)
    )
{%- endmacro %}
