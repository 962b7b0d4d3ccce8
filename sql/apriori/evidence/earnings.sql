{# In: the `nodes` at one depth, and their baskets in one slice.
   Out: a row per itemset among them, with `n_amounts` columns for what its items earned. #}
{% from "apriori/evidence/holdings.sql" import to_read %}
SELECT
    itemset_id,
    {% for place in range(slice.n_amounts) %}
    CAST({{ "earned_" ~ place if place <= depth else 0 }} AS DECIMAL(38, 0)) AS earned_{{ place }},
    {% endfor %}
    CAST(basket_revenue AS DECIMAL(38, 0)) AS basket_revenue
FROM (
    SELECT
        node,
        {% for place in range(depth + 1) %}
        sum({{ spell.summable("earned_" ~ place) }}) AS earned_{{ place }},
        {% endfor %}
        sum({{ spell.summable("basket_revenue") }}) AS basket_revenue
    FROM {{ to_read(scratch, depth, slice, by_lines, is_last) }}
    GROUP BY node
) AS by_node
JOIN nodes USING (node)
WHERE itemset_id >= 0
