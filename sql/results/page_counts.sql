{# In: $run_id, of `offers`. Out: a row for each `reason`. All the slots of a page have the same. #}
SELECT reason, count(*) AS n_pages
FROM {{ schema }}.stored_offer_pages
WHERE run_id = $run_id AND rank = 1
GROUP BY reason
