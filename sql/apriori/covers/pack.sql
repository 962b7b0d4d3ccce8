{# In: the query `hits`, with a row for each itemset and position of a basket that holds it.
   Out: covers. A row is one block of an itemset's bitmap, and empty blocks have no row. Each of
   a block's bits stands for 2^scale baskets, and the scale is in the block's low five bits. #}
{% macro pack(hits, width, width_bits, spell) -%}
WITH hits AS (
    {{ hits | trim }}
),
words AS (
    SELECT itemset, scale, word, bit_or(position_bit) AS bits FROM hits GROUP BY itemset, scale, word
)
SELECT
    itemset,
    CAST((word >> {{ width_bits }}) * 32 + scale AS {{ spell.word_type() }}) AS block,
    {% for word in range(width) %}
    bit_or(CASE word & {{ width - 1 }} WHEN {{ word }} THEN bits ELSE 0 END) AS w{{ word }}{{ "," if not loop.last }}
    {% endfor %}
FROM words
GROUP BY itemset, block
{%- endmacro %}
