{# In: the slices' totals. Out: a row of `stored_evidence` for each itemset, in order.
   `repeats` is how many of an itemset's baskets the buyer of one of them has bought, on average.
   With `n_amounts`, it also has the columns that `apriori/evidence/revenues.py` splits. #}
{% set customers %}
(
    SELECT
        itemset_id,
        CAST(sum(customers) AS BIGINT) AS customers,
        max(top_customer_count) AS top_customer_count,
        CAST(sum(anonymous_count) AS BIGINT) AS anonymous_count,
        CAST(sum(sum_of_squares) AS DOUBLE) / CAST(sum(count) AS DOUBLE) AS repeats
    FROM {{ scratch }}.customer_parts
    GROUP BY itemset_id
) AS of_customers
{% endset %}
{% set earnings %}
(
    SELECT
        itemset_id,
        CAST({% for place in range(n_amounts) %}{{ " + " if place }}sum(earned_{{ place }}){% endfor %} AS DOUBLE) / {{ money_units }} AS revenue,
        {% for place in range(n_amounts) %}
        CAST(sum(earned_{{ place }}) AS DOUBLE) AS earned_{{ place }},
        {% endfor %}
        CAST(sum(basket_revenue) AS DOUBLE) / {{ money_units }} AS basket_revenue
    FROM {{ scratch }}.earning_parts
    GROUP BY itemset_id
) AS of_earnings
{% endset %}
SELECT *
{% if n_amounts and has_customers %}
FROM {{ earnings }} LEFT JOIN {{ customers }} USING (itemset_id)
{% else %}
FROM {{ earnings if n_amounts else customers }}
{% endif %}
ORDER BY itemset_id
