{# In: the `lost` itemsets of one size, and their items' covers. Out: the count of each that has one. #}
{% set covers = spell.dealt(scratch ~ ".lost_covers", "word") %}
SELECT
    id,
    CAST(sum(bit_count(cover_1.bits{% for place in range(2, size + 1) %} & cover_{{ place }}.bits{% endfor %})) AS BIGINT) AS count
FROM {{ covers }} AS cover_1
JOIN lost ON code_1 = cover_1.code
{% for place in range(2, size + 1) %}
JOIN {{ spell.hashed(covers) }} AS cover_{{ place }}
    ON cover_{{ place }}.code = code_{{ place }} AND cover_{{ place }}.word = cover_1.word
{% endfor %}
GROUP BY id
