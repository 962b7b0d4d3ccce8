{# In: the lines. Out: one row, with the first and the last of their possible customers. #}
SELECT min(maybe_customer) AS first, max(maybe_customer) AS last FROM {{ lines }}
