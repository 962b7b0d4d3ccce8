{# In: the `products` and the catalog, under --ignore-case.
   Out: the products, with each item that was sold spelled as the catalog has it. #}
SELECT listed.* REPLACE (coalesce(sold.item, listed.item) AS item)
FROM {{ products }} AS listed
LEFT JOIN (SELECT DISTINCT item FROM {{ catalog }}) AS sold ON lower(sold.item) = lower(listed.item)
