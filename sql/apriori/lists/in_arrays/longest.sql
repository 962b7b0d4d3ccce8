{# In: the baskets' `sizes`, by the numbers of their keys. Out: the keys and sizes of the longest, for a message. #}
{% from "apriori/baskets/key_text.sql" import key_text %}
SELECT {{ key_text(keys.columns) }} AS basket, size
FROM (
    {% if keys.table %}
    FROM sizes JOIN {{ scratch }}.{{ keys.table }} USING (key_number)
    {% else %}
    SELECT segment, key_number % {{ keys.span }} + ({{ keys.low }}) AS {{ keys.columns | last }}, size
    FROM sizes
    JOIN (SELECT DISTINCT segment_id, segment FROM {{ scratch }}.items) ON segment_id = key_number // {{ keys.span }}
    {% endif %}
)
WHERE size > 0
ORDER BY size DESC, {{ keys.columns | join(", ") }}
LIMIT {{ most }}
