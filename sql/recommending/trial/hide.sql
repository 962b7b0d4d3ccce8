{# In: the split `baskets`. Out: a cart for each held-out basket of two items or more, less the one
   that is `hidden`. The basket's lot decides which, so it does not depend on the order of rows. #}
{% set digest_length = 32 %}
WITH drawn AS (
    {# Each item is put behind a digest of it and the lot. The least of those is drawn. #}
    SELECT
        *,
        list_min(list_transform(items, lambda item: md5(lot || ':' || item) || item))[{{ digest_length + 1 }}:] AS hidden
    FROM {{ baskets }}
    WHERE is_held_out AND len(items) > 1
)
SELECT row_number() OVER () AS cart, segment_name, customer, hidden, list_filter(items, lambda item: item != hidden) AS items
FROM drawn
