{# In: the `lines`. Out: the `most` customers who have most of them, in order, each with its share. #}
SELECT CAST(customer AS STRING) AS name, share
FROM (
    SELECT customer, CAST(count(*) AS DOUBLE) / sum(count(*)) OVER () AS share
    FROM {{ lines }}
    GROUP BY customer
)
WHERE customer IS NOT NULL
ORDER BY share DESC, name ASC
LIMIT {{ most }}
