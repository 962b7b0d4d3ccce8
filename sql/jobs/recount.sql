{# In: the lost itemsets and their items' covers. Out: those of one size, each with its count. #}
SELECT segment, items, coalesce(found.count, 0) AS count
FROM {{ scratch }}.lost
LEFT JOIN (
    SELECT
        id,
        CAST(sum(bit_count(cover_1.bits{% for place in range(2, size + 1) %} & cover_{{ place }}.bits{% endfor %})) AS BIGINT) AS count
    FROM {{ scratch }}.covers AS cover_1
    JOIN (
        SELECT rowid AS id{% for place in range(1, size + 1) %}, codes[{{ place }}] AS code_{{ place }}{% endfor %}

        FROM {{ scratch }}.lost
        WHERE len(items) = {{ size }}
    ) ON code_1 = cover_1.code
    {% for place in range(2, size + 1) %}
    JOIN {{ scratch }}.covers AS cover_{{ place }}
        ON cover_{{ place }}.code = code_{{ place }} AND cover_{{ place }}.word = cover_1.word
    {% endfor %}
    GROUP BY id
) AS found ON found.id = lost.rowid
WHERE len(items) = {{ size }}
