{# In: the query `hits`, with a row for each itemset and `position` of a basket that holds it, at some `scale`.
   Out: covers, as `apriori/covers.py` describes them. #}
{% macro pack(hits, width) -%}
WITH hits AS (
    {{ hits | trim }}
),
words AS (
    SELECT itemset, scale, position >> 6 AS word, bit_or(shiftleft(1L, CAST(position & 63 AS INTEGER))) AS bits
    FROM hits
    GROUP BY itemset, scale, position >> 6
)
SELECT
    itemset,
    (word DIV {{ width }}) * 32 + scale AS block,
    {% for word in range(width) %}
    bit_or(CASE word & {{ width - 1 }} WHEN {{ word }} THEN bits ELSE 0 END) AS w{{ word }}{{ "," if not loop.last }}
    {% endfor %}
FROM words
GROUP BY itemset, block
{%- endmacro %}
