{# In: the baskets, and perhaps the items to count them `among`. Out: the keys and sizes of the longest, for a message. #}
{% from "apriori/baskets/key_text.sql" import key_text %}
{% set columns = key | join(", ") %}
SELECT {{ key_text(key) }} AS basket, size
FROM (
    {% if is_narrowed %}
    SELECT {{ columns }}, count(*) AS size
    FROM (SELECT {{ columns }}, explode(items) AS item FROM {{ scratch }}.{{ table }})
    JOIN among USING (item)
    GROUP BY {{ columns }}
    {% else %}
    SELECT {{ columns }}, size(items) AS size FROM {{ scratch }}.{{ table }}
    {% endif %}
)
ORDER BY size DESC, {{ columns }}
LIMIT {{ most }}
