{# In: $run_id, and `ruleduck_carts`. Out: how many of the carts' customers have a history. #}
{% from "recommending/customer_key.sql" import customer_key %}
SELECT count(DISTINCT customer)
FROM ruleduck_carts
WHERE {{ customer_key("customer") }} IN (SELECT customer COLLATE "binary" FROM {{ schema }}.stored_histories WHERE run_id = $run_id)
