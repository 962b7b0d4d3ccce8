{# In: the saved lines, and the `known` items with their codes. Out: each one's baskets as bits. #}
{% set key = key | join(", ") %}
WITH wanted AS (
    SELECT {{ key }}, code
    FROM {{ lines }} AS line
    JOIN known ON known.item = line.item AND known.segment IS NOT DISTINCT FROM line.segment
)
SELECT code, CAST(number >> 6 AS {{ spell.word_type() }}) AS word, bit_or({{ spell.bit("number & 63") }}) AS bits
FROM wanted
JOIN (SELECT *, {{ spell.numbered(key) }} AS number FROM (SELECT DISTINCT {{ key }} FROM wanted)) USING ({{ key }})
GROUP BY 1, 2
