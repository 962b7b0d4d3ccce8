{# In: the split `baskets`, and the tables `carts` and `offers`. Out: one row of counts.
   The baseline offers the `at` items of most training baskets that the cart does not hold. #}
WITH popular AS (
    SELECT segment_name, list(item ORDER BY n_baskets DESC, item)[:{{ at }} + (SELECT max(len(items)) FROM carts)] AS ranked
    FROM (
        SELECT segment_name, item, count(*) AS n_baskets
        FROM (SELECT segment_name, unnest(items) AS item FROM {{ baskets }} WHERE NOT is_held_out)
        GROUP BY ALL
    )
    GROUP BY segment_name
)
SELECT
    (SELECT count(*) FROM offers JOIN carts USING (cart) WHERE item = hidden) AS n_hits,
    (SELECT count(DISTINCT cart) FROM offers WHERE reason = 'rule') AS n_covered,
    (
        SELECT count(*)
        FROM carts JOIN popular ON carts.segment_name IS NOT DISTINCT FROM popular.segment_name
        WHERE list_contains(list_filter(ranked[:{{ at }} + len(items)], lambda item: NOT list_contains(items, item))[:{{ at }}], hidden)
    ) AS n_popular_hits
