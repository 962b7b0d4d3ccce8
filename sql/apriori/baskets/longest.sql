{# In: the baskets. Out: the keys and sizes of the longest, for a message. #}
{% from "apriori/baskets/key_text.sql" import key_text %}
SELECT
    {{ key_text(key) }} AS basket,
    {{ spell.size("items") }} AS size
FROM {{ scratch }}.baskets
ORDER BY size DESC, {{ key | join(", ") }}
LIMIT {{ most }}
