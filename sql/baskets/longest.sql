{# In: the baskets. Out: the keys and sizes of the longest, for a message. #}
SELECT
    concat_ws(', '{% for column in key %}, CAST({{ column }} AS STRING){% endfor %}) AS basket,
    {{ spell.size("items") }} AS size
FROM {{ scratch }}.baskets
ORDER BY size DESC, {{ key | join(", ") }}
LIMIT {{ most }}
