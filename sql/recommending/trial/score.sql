{# In: the split `baskets`, the `carts`, and the `offers` that one method made for them.
   Out: one row. A hit is a cart that was offered its hidden item. It is new if the cart has a
   customer, and none of their training baskets held the item. #}
WITH
    bought AS MATERIALIZED (
        SELECT DISTINCT customer, unnest(items) AS item FROM {{ baskets }} WHERE NOT is_held_out
    ),
    hits AS MATERIALIZED (SELECT customer, item FROM offers JOIN carts USING (cart) WHERE item = hidden),
    hits_of_customers AS (FROM hits WHERE customer IS NOT NULL)
SELECT
    (SELECT count(*) FROM hits) AS n_hits,
    (SELECT count(*) FROM hits) / (SELECT count(*) FROM carts) AS hit_rate,
    (SELECT count(DISTINCT cart) FROM offers WHERE reason = 'rule') / (SELECT count(*) FROM carts) AS coverage,
    (SELECT count(DISTINCT item) FROM offers) / (SELECT greatest(count(DISTINCT item), 1) FROM bought) AS catalogue_share,
    (SELECT count(*) FROM hits_of_customers ANTI JOIN bought USING (customer, item))
        / (SELECT nullif(count(*), 0) FROM hits_of_customers) AS new_hit_share
