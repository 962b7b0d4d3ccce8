{# In: the baskets, the `classes` of their sizes, and some `itemsets` of up to `size` items, in
   which a shorter one repeats its last item. Out: a row per itemset and class, with its baskets. #}
SELECT itemset, size_class, count(*) AS n_baskets
FROM (SELECT whole_size, items, explode(items) AS item FROM {{ scratch }}.{{ table }})
JOIN itemsets ON item_0 = item
JOIN classes USING (whole_size)
WHERE true
    {% for place in range(1, size) %}
    AND array_contains(items, item_{{ place }})
    {% endfor %}
GROUP BY itemset, size_class
