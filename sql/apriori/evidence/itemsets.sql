{# In: the slices' totals. Out: a row of `stored_evidence` for each itemset, in order.
   `repeats` is how many of an itemset's baskets the buyer of one of them has bought, on average. #}
SELECT
    itemset_id,
    CAST(sum(revenue) AS DOUBLE) / {{ money_units }} AS revenue,
    CAST(sum(customers) AS BIGINT) AS customers,
    max(top_customer_count) AS top_customer_count,
    CAST(sum(anonymous_count) AS BIGINT) AS anonymous_count,
    CAST(sum(sum_of_squares) AS DOUBLE) / CAST(sum(count) AS DOUBLE) AS repeats
FROM {{ scratch }}.evidence_parts
GROUP BY itemset_id
ORDER BY itemset_id
