{# In: a $segment, some $items and a $customer. Out: one row like those of carts.sql. #}
SELECT 0 AS cart, $segment::VARCHAR AS segment_name, $items::VARCHAR[] AS items, $customer::VARCHAR AS customer
