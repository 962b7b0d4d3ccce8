{# In: the `itemsets` of rules, with the codes of those that are pairs, and the slices' totals.
   Out: a row of `stored_evidence` for each.

   `expected_count` is how many baskets would hold a pair if its items were independent among the
   baskets of each size. One of a basket's s places is taken by the first item, hence (s - 1) / s. #}
{% if by_size %}
WITH by_size AS (
    SELECT code, size, n, n_baskets
    FROM (SELECT code, size, count(*) AS n FROM {{ scratch }}.evidence_lines GROUP BY code, size)
    JOIN coded USING (code)
    JOIN (
        SELECT segment_id, size, count(*) AS n_baskets FROM {{ scratch }}.evidence_baskets GROUP BY segment_id, size
    ) USING (segment_id, size)
)
{% endif %}
SELECT
    itemset_id
    {{- ", revenue, customers, top_customer_count, anonymous_count" if has_parts }}
    {{- ", expected_count" if by_size }}
FROM itemsets
{% if has_parts %}
JOIN (
    SELECT
        itemset_id,
        CAST(sum(revenue) AS DOUBLE) / {{ money_units }} AS revenue,
        CAST(sum(customers) AS BIGINT) AS customers,
        max(top_customer_count) AS top_customer_count,
        CAST(sum(anonymous_count) AS BIGINT) AS anonymous_count
    FROM {{ scratch }}.evidence_parts
    GROUP BY itemset_id
) USING (itemset_id)
{% endif %}
{% if by_size %}
LEFT JOIN (
    SELECT
        itemset_id,
        CAST(sum(CAST(
            CAST(l.n * r.n AS DOUBLE) * (l.size - 1) / (l.size * l.n_baskets) AS DECIMAL(28, 12)
        )) AS DOUBLE) AS expected_count
    FROM itemsets
    JOIN by_size AS l ON l.code = head
    JOIN by_size AS r ON r.code = partner AND r.size = l.size
    GROUP BY itemset_id
) USING (itemset_id)
{% endif %}
ORDER BY itemset_id
