{# In: the `nodes` at one depth whose customers are to be counted, and their baskets in one slice.
   Out: a row for each. #}
{% from "apriori/evidence/holdings.sql" import to_read %}
SELECT
    itemset_id,
    count(owner) AS customers,
    coalesce(max(n) FILTER (WHERE owner IS NOT NULL), 0) AS top_customer_count,
    coalesce(max(n) FILTER (WHERE owner IS NULL), 0) AS anonymous_count,
    {# An anonymous basket is a customer of its own. #}
    CAST(sum(CASE WHEN owner IS NULL THEN n ELSE n * n END) AS BIGINT) AS sum_of_squares,
    CAST(sum(n) AS BIGINT) AS count
FROM (
    SELECT node, CASE WHEN is_known THEN owner END AS owner, count(*) AS n
    FROM {{ to_read(scratch, depth, slice, by_lines, is_last) }}
    WHERE node IN (SELECT node FROM nodes)
    GROUP BY 1, 2
) AS by_owner
JOIN nodes USING (node)
GROUP BY itemset_id
