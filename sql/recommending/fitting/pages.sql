{# In: the run's `items`, their `partners`, the `n_slots` of a page, and the flag `no_filler`.
   Out: the rows of `stored_offer_pages`. A page has the first of these that has anything:
   1. the item's sure partners, each by its 'rule';
   2. those of its 'category', the finest one that has any;
   3. the item's likeliest partner, as a 'guess'. #}
{# A huge category would put its offers on so many pages that they were filler. So categories give
   an offer to at most this share of the items, or this many, and to the best sellers first. #}
{% set most_share_of_pages = 0.01 %}
{% set most_pages_anyway = 100 %}
WITH
    sure AS (FROM partners WHERE is_sure),
    memberships AS MATERIALIZED (
        SELECT item_id, weighted_count, depth, path[-1] AS category, dense_rank() OVER (ORDER BY segment_id, path) AS category_id
        FROM (
            SELECT item_id, segment_id, weighted_count, depth, categories[:depth] AS path
            FROM (SELECT *, generate_subscripts(categories, 1) AS depth FROM items)
        )
    ),
    {# A category's cosine with an offer, as if its items were one. It has a slot to spare, as an
       item is not offered on its own page. #}
    of_categories AS (
        SELECT category_id, offer_id, together / sqrt(of_category * weighted_count) AS score
        FROM (SELECT category_id, offer_id, sum(together) AS together FROM sure JOIN memberships USING (item_id) GROUP BY ALL)
        JOIN (SELECT category_id, sum(weighted_count) AS of_category FROM memberships GROUP BY ALL) USING (category_id)
        JOIN items ON items.item_id = offer_id
        QUALIFY row_number() OVER (PARTITION BY category_id ORDER BY score DESC, offer_id DESC) <= {{ n_slots + 1 }}
    ),
    fallbacks AS (
        SELECT item_id, max_by(category_id, depth) AS category_id, max_by(category, depth) AS category
        FROM memberships
        ANTI JOIN sure USING (item_id)
        SEMI JOIN of_categories ON of_categories.category_id = memberships.category_id AND offer_id != item_id
        GROUP BY item_id
    ),
    by_category AS MATERIALIZED (
        SELECT item_id, offer_id, score, 'category' AS reason, category
        FROM (
            SELECT *
            FROM fallbacks
            JOIN of_categories USING (category_id)
            WHERE offer_id != item_id
            QUALIFY row_number() OVER (PARTITION BY item_id ORDER BY score DESC, offer_id DESC) <= {{ n_slots }}
        )
        JOIN items USING (item_id)
        QUALIFY row_number() OVER (PARTITION BY offer_id ORDER BY count DESC NULLS LAST, item_id ASC)
            <= (SELECT greatest({{ most_share_of_pages }} * count(*), {{ most_pages_anyway }}) FROM items)
    ),
    slots AS (
        SELECT item_id, offer_id, score, count, 'rule' AS reason FROM sure
        UNION ALL BY NAME
        FROM by_category
        UNION ALL BY NAME
        SELECT item_id, offer_id, score, count, 'guess' AS reason
        FROM partners
        ANTI JOIN sure USING (item_id)
        ANTI JOIN by_category USING (item_id)
        WHERE {{ "false" if no_filler else "true" }}
    )
SELECT * EXCLUDE (offer_id), row_number() OVER (PARTITION BY item_id ORDER BY score DESC, offer_id DESC) AS rank
FROM slots
JOIN (SELECT item_id AS offer_id, item AS offer, label AS offer_label FROM items) USING (offer_id)
ORDER BY item_id, rank
