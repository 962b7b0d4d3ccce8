{# In: $run_id, a $segment or NULL for all, and some $items that each cart is to hold.
   Out: a row like those of carts.sql for each customer who has a history there. #}
SELECT
    row_number() OVER (ORDER BY segment_name ASC, customer ASC) - 1 AS cart,
    segment_name,
    $items::VARCHAR[] AS items,
    customer
FROM (
    SELECT DISTINCT segment AS segment_name, customer
    FROM {{ schema }}.stored_histories
    JOIN {{ schema }}.stored_offer_items USING (run_id, item_id)
    JOIN {{ schema }}.segments USING (run_id, segment_id)
    WHERE run_id = $run_id AND ($segment::VARCHAR IS NULL OR segment = $segment)
)
ORDER BY cart ASC
