{# In: the split `baskets`. Out: a cart for each held-out basket of two items or more, less one item.
   The lot decides which, so it does not depend on the order of rows. #}
SELECT row_number() OVER () AS cart, segment_name, hidden, list_filter(items, lambda item: item != hidden) AS items
FROM (
    SELECT *, list_min(list_transform(items, lambda item: md5(lot || ':' || item) || item))[33:] AS hidden
    FROM {{ baskets }}
    WHERE is_held_out AND len(items) > 1
)
