{# In: the `nodes` at one depth, and their baskets in one slice. Out: a row per itemset among them. #}
SELECT
    itemset_id,
    {{ "CAST(sum(revenue) AS DECIMAL(38, 0))" if revenue else "CAST(NULL AS DOUBLE)" }} AS revenue,
    {% if customer %}
    count(owner) AS customers,
    coalesce(max(n) FILTER (WHERE owner IS NOT NULL), 0) AS top_customer_count,
    coalesce(max(n) FILTER (WHERE owner IS NULL), 0) AS anonymous_count,
    {# An anonymous basket is a customer of its own. #}
    CAST(sum(CASE WHEN owner IS NULL THEN n ELSE n * n END) AS BIGINT) AS sum_of_squares,
    {% else %}
    CAST(NULL AS BIGINT) AS customers,
    CAST(NULL AS BIGINT) AS top_customer_count,
    CAST(NULL AS BIGINT) AS anonymous_count,
    CAST(NULL AS BIGINT) AS sum_of_squares,
    {% endif %}
    CAST(sum(n) AS BIGINT) AS count
FROM (
    SELECT itemset_id, CASE WHEN is_known THEN owner END AS owner, count(*) AS n, sum({{ spell.summable("revenue") }}) AS revenue
    FROM {{ scratch }}.held_{{ depth }}
    JOIN (SELECT node, itemset_id FROM nodes WHERE itemset_id >= 0) USING (node)
    GROUP BY 1, 2
)
GROUP BY itemset_id
