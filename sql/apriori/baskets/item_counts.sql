{# In: the baskets. Out: a row per item, with its exact count and the summed sizes of its baskets,
   from which the cost of counting its pairs follows. #}
SELECT
    CAST(code AS INTEGER) AS code,
    count(*) AS count,
    {% if spell.is_distributed %}
    max(size) AS longest,
    {% endif %}
    CAST(sum(size) AS BIGINT) AS summed_sizes
FROM (
    SELECT {{ spell.below(array_size, "item") }} AS code, size
    FROM (
        SELECT {{ spell.explode("items") }} AS item, {{ spell.size("items") }} AS size
        FROM {{ scratch }}.baskets
    )
)
GROUP BY code
ORDER BY code
