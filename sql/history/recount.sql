{# In: the `lost` itemsets of one size, and their items' covers. Out: the count of each that has one. #}
{% set covers = spell.dealt(scratch ~ ".base_covers", "block") %}
SELECT
    id,
    CAST(sum(
        {% for word in range(width) %}
        {{ "+ " if not loop.first }}CAST(bit_count(cover_1.w{{ word }}
            {%- for place in range(2, size + 1) %} & cover_{{ place }}.w{{ word }}{% endfor %}) AS INTEGER)
        {% endfor %}
    ) AS BIGINT) AS count
FROM {{ covers }} AS cover_1
JOIN lost ON item_1 = cover_1.itemset
{% for place in range(2, size + 1) %}
JOIN {{ spell.hashed(covers) }} AS cover_{{ place }}
    ON cover_{{ place }}.itemset = item_{{ place }} AND cover_{{ place }}.block = cover_1.block
{% endfor %}
GROUP BY id
