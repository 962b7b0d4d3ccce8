{# In: the baskets, and the `frequent` items. Out: the basket with most of those, if they are too many. #}
{% from "apriori/baskets/key_text.sql" import key_text %}
SELECT basket, count(*) AS size
FROM (
    SELECT {{ key_text(key) }} AS basket, {{ spell.explode("items") }} AS item
    FROM {{ scratch }}.baskets
    WHERE {{ spell.size("items") }} > {{ most }}
)
JOIN frequent USING (item)
GROUP BY basket
HAVING count(*) > {{ most }}
ORDER BY size DESC, basket
LIMIT 1
