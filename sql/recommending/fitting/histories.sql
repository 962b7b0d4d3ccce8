{# In: the `visits` and the `purchases` of customers, who go by their numbers.
   Out: a row for each known customer and each of their items. #}
{% from "recommending/customer_key.sql" import customer_key %}
WITH
    by_number AS MATERIALIZED (
        SELECT
            key_number,
            {{ customer_key("customer" if customers.table else "key_number + (" ~ customers.low ~ ")") }} AS name,
            sum(of_number) OVER (PARTITION BY name) AS of_all
        FROM (SELECT key_number, sum(recency) AS of_number FROM visits WHERE key_number != {{ anonymous }} GROUP BY key_number)
        {% if customers.table %}
        JOIN {{ scratch }}.{{ customers.table }} USING (key_number)
        {% endif %}
    )
SELECT name AS customer, item_id, CAST(sum(recency) / (of_all + {{ prior_baskets }}) AS FLOAT) AS share
FROM purchases
JOIN by_number USING (key_number)
GROUP BY name, of_all, item_id
ORDER BY name, item_id
