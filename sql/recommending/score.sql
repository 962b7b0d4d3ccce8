{# In: the split `baskets`, the tables `carts` and `offers`, and the length `at` of a list of offers.
   Out: one row, with how many carts were offered their hidden item, how many got an offer from a
   rule, and how many the baseline would have hit. That offers the items of most training baskets
   that the cart does not hold. #}
WITH
    item_counts AS (
        SELECT segment_name, item, count(*) AS n_baskets
        FROM (SELECT segment_name, unnest(items) AS item FROM {{ baskets }} WHERE NOT is_held_out)
        GROUP BY ALL
    ),
    {# Each segment's commonest items: enough to leave `at` after the longest cart's are taken out. #}
    popular AS (
        SELECT
            segment_name,
            list(item ORDER BY n_baskets DESC, item)[:{{ at }} + (SELECT max(len(items)) FROM carts)] AS ranked
        FROM item_counts
        GROUP BY segment_name
    ),
    baseline AS (
        SELECT
            hidden,
            list_filter(ranked[:{{ at }} + len(items)], lambda item: NOT list_contains(items, item))[:{{ at }}] AS offered
        FROM carts
        JOIN popular ON carts.segment_name IS NOT DISTINCT FROM popular.segment_name
    )
SELECT
    (SELECT count(*) FROM offers JOIN carts USING (cart) WHERE item = hidden) AS n_hits,
    (SELECT count(DISTINCT cart) FROM offers WHERE reason = 'rule') AS n_covered,
    (SELECT count(*) FROM baseline WHERE list_contains(offered, hidden)) AS n_popular_hits
