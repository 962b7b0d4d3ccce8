{# In: the baskets. Out: the keys and sizes of the longest, for a message. #}
SELECT
    {% include "apriori/baskets/key_text.sql" %} AS basket,
    {{ spell.size("items") }} AS size
FROM {{ scratch }}.baskets
ORDER BY size DESC, {{ key | join(", ") }}
LIMIT {{ most }}
