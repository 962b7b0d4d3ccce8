{# In: the split `baskets`, the tables `carts` and `labels`, the length `at` of a list of offers, the
   patterns $never_offer, and $ignores_case.
   Out: the baseline's offers: the items of most training baskets that each cart does not hold. #}
{% from "recommending/scoring/blocking.sql" import is_allowed %}
WITH
    item_counts AS MATERIALIZED (
        SELECT segment_name, item, {{ "coalesce(label, item)" if has_labels else "item" }} AS label, NULL::VARCHAR[] AS categories, n_baskets
        FROM (
            SELECT segment_name, item, count(*) AS n_baskets
            FROM (SELECT segment_name, unnest(items) AS item FROM {{ baskets }} WHERE NOT is_held_out)
            GROUP BY ALL
        )
        {{ "LEFT JOIN labels USING (item)" if has_labels }}
    ),
    {# Each segment's commonest items: enough to leave `at` after the longest cart's are taken out. #}
    popular AS (
        SELECT
            segment_name,
            list(item ORDER BY n_baskets DESC, item)[:{{ at }} + (SELECT max(len(items)) FROM carts)] AS ranked
        FROM item_counts
        WHERE {{ is_allowed("item_counts", "$never_offer", "$ignores_case") }}
        GROUP BY segment_name
    )
SELECT
    cart,
    unnest(list_filter(ranked[:{{ at }} + len(items)], lambda item: NOT list_contains(items, item))[:{{ at }}]) AS item,
    'popular' AS reason
FROM carts
JOIN popular ON carts.segment_name IS NOT DISTINCT FROM popular.segment_name
