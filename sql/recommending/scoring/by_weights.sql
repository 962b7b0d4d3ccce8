{# The third stage, for a run of `offers`. Out: `ranked_by_weights`.

   An item's score adds up what speaks for it: the weight of each of its rules whose antecedent the
   cart holds, the share of the customer's baskets that held it, and its popularity, which is its
   base rate and a little of its share of all baskets. Rules count for more if the customer has
   bought the item. The sum is damped a little for common items. #}
{% from "recommending/scoring/chosen_run.sql" import in_run, is_of %}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/names.sql" as names %}

{% set bought_before_factor = 1.5 %}
{% set history_weight = 0.75 %}
{% set popularity_weight = 0.2 %}
{% set damping_power = 0.1 %}
{# Rules that add less than this share to an item's popularity are no reason: chance gives as much. #}
{% set least_share_of_popularity = 0.5 %}
{# A score in millionths and an item's id make one integer, which is all that there is to rank. #}
{% set score_units = 1000000 %}
{% set id_span = 2 ** 31 %}

{# What the rules' weights count for, given the column `habit`. #}
{% macro for_customer(weights) -%}
{{ weights }} * CASE WHEN habit IS NULL THEN 1 ELSE {{ bought_before_factor }}e0 END
{%- endmacro %}

{# The score that an item has with no rule, but for its damping. A base rate is of baskets that hold
   something else, so it is no part of a next basket. #}
{% macro by_itself(habit) -%}
({{ habit }} + {{ popularity_weight }}e0 * share_of_all + CASE WHEN has_items THEN base_rate ELSE 0 END)
{%- endmacro %}

{# Why an item is offered, given the columns `of_rules` and `habit`, which may be NULL. #}
{% macro reason() -%}
CASE
    WHEN habit IS NULL AND of_rules >= {{ least_share_of_popularity }}e0 * {{ by_itself(0) }} THEN 'rule'
    WHEN habit IS NULL THEN 'popular'
    WHEN {{ for_customer("of_rules") }} >= habit THEN 'rule'
    ELSE 'history'
END
{%- endmacro %}

{% macro by_weights(prefix, top, no_filler) -%}
    weighted_rules AS MATERIALIZED (
        SELECT antecedent_id, item_id, weight, count FROM {{ prefix }}stored_offer_rules WHERE {{ in_run }}
    ),
    item_terms AS MATERIALIZED (
        SELECT
            segment_id, item_id, base_rate, weighted_count / n_baskets AS share_of_all,
            pow(weighted_count + 1, -{{ damping_power }}e0) AS damping
        FROM offerable
        WHERE {{ is_of("offers") }}
    ),
    {# A customer goes by a number, which is quicker to match, and by another for a next basket. #}
    known_customers AS MATERIALIZED (
        SELECT customer, segment_id, has_items, min(cart_id) AS customer_id
        FROM numbered_carts
        WHERE customer IS NOT NULL
        GROUP BY customer, segment_id, has_items
    ),
    weighted_carts AS MATERIALIZED (
        SELECT
            cart_id, segment_id, has_items, customer_id,
            least(depth, (SELECT count(*) FROM item_terms)) AS depth
        FROM numbered_carts
        LEFT JOIN known_customers USING (customer, segment_id, has_items)
    ),
    habits AS MATERIALIZED (
        SELECT customer_id, item_id, {{ history_weight }}e0 * share::DOUBLE AS habit, {{ by_itself("habit") }} * damping AS by_itself
        FROM (SELECT customer COLLATE "binary" AS customer, item_id, share FROM {{ prefix }}stored_histories WHERE {{ in_run }})
        JOIN item_terms USING (item_id)
        JOIN known_customers USING (customer, segment_id)
    ),
    {# An item that no rule speaks for can win only if it is among the first of the customer's, or
       of everybody's. #}
    places_to_try AS MATERIALIZED (
        SELECT cart_id, segment_id, has_items, customer_id, unnest(generate_series(1, depth)) AS position FROM weighted_carts
    ),
    ranked_habits AS (
        SELECT customer_id, item_id, row_number() OVER (PARTITION BY customer_id ORDER BY by_itself DESC, item_id DESC) AS position
        FROM habits
    ),
    ranked_items AS (
        SELECT
            segment_id, has_items, item_id,
            row_number() OVER (PARTITION BY segment_id, has_items ORDER BY {{ by_itself(0) }} * damping DESC, item_id DESC) AS position
        FROM item_terms, (SELECT DISTINCT has_items FROM weighted_carts)
    ),
    votes AS (
        SELECT cart_id, item_id, weight
        FROM (SELECT cart_id, item_id AS antecedent_id FROM held)
        JOIN weighted_rules USING (antecedent_id)
        UNION ALL
        SELECT cart_id, item_id, 0 FROM places_to_try JOIN ranked_habits USING (customer_id, position)
        UNION ALL
        SELECT cart_id, item_id, 0 FROM places_to_try JOIN ranked_items USING (segment_id, has_items, position) WHERE NOT {{ no_filler }}
    ),
    scores AS (
        SELECT cart_id, item_id, ({{ for_customer("of_rules") }} + {{ by_itself("coalesce(habit, 0)") }}) * damping AS score
        FROM (SELECT cart_id, item_id, sum(weight::DOUBLE) AS of_rules FROM votes GROUP BY cart_id, item_id)
        JOIN item_terms USING (item_id)
        JOIN weighted_carts USING (cart_id)
        LEFT JOIN habits USING (customer_id, item_id)
        ANTI JOIN held USING (cart_id, item_id)
        WHERE NOT {{ no_filler }} OR {{ reason() }} != 'popular'
    ),
    {# Of equal scores, the commoner item's comes first. DuckDB keeps fewer than a million. #}
    winners AS MATERIALIZED (
        SELECT cart_id, rank, (key % {{ id_span }})::INTEGER AS item_id, (key // {{ id_span }})::DOUBLE / {{ score_units }} AS score
        FROM (
            SELECT cart_id, unnest(keys) AS key, generate_subscripts(keys, 1) AS rank
            FROM (
                SELECT cart_id, max((score * {{ score_units }})::BIGINT * {{ id_span }} + item_id, least({{ top }}, 999999)) AS keys
                FROM scores
                GROUP BY cart_id
            )
        )
    ),
    {# Where rules are the reason, the heaviest of them is shown. Left to itself, the planner would
       list all the rules of each winner, which are many more than its cart's items. #}
    possible_rules AS MATERIALIZED (
        SELECT cart_id, antecedent_id, item_id
        FROM winners
        JOIN (SELECT cart_id, item_id AS antecedent_id FROM held) USING (cart_id)
    ),
    heaviest_rules AS (
        SELECT
            cart_id, item_id, sum(weight::DOUBLE) AS of_rules,
            max_by(antecedent_id, (weight, antecedent_id)) AS antecedent_id
        FROM possible_rules
        JOIN weighted_rules USING (antecedent_id, item_id)
        GROUP BY cart_id, item_id
    ),
    with_reasons AS MATERIALIZED (
        SELECT
            cart_id, rank, item_id, score,
            {{ reason() }} AS reason,
            CASE WHEN reason = 'rule' THEN antecedent_id END AS antecedent_id
        FROM winners
        LEFT JOIN heaviest_rules USING (cart_id, item_id)
        JOIN item_terms USING (item_id)
        JOIN weighted_carts USING (cart_id)
        LEFT JOIN habits USING (customer_id, item_id)
    ),
    named_rules AS (
        SELECT
            antecedent_id, rule.item_id, rule.count,
            {{ names.rule_of("cause.label", "effect.label") }} AS rule,
            {{ names.rule_id_of(names.item_key("cause.item"), names.item_key("effect.item")) }} AS rule_id,
            {{ measures.confidence("rule.count", "cause.count") }} AS confidence,
            {{ measures.lift("rule.count", "cause.count", "effect.count", "n_baskets") }} AS lift
        FROM (FROM weighted_rules SEMI JOIN with_reasons USING (antecedent_id, item_id)) AS rule
        JOIN run_items AS cause ON cause.item_id = antecedent_id
        JOIN offerable AS effect ON effect.item_id = rule.item_id
    ),
    ranked_by_weights AS (
        SELECT * EXCLUDE (antecedent_id) FROM with_reasons LEFT JOIN named_rules USING (antecedent_id, item_id)
    )
{%- endmacro %}
