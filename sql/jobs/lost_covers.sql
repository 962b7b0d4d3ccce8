{# In: the saved lines, and the lost itemsets. Out: for each of their items, its baskets as bits. #}
WITH wanted AS MATERIALIZED (
    SELECT basket, code
    FROM {{ lines }} AS line
    JOIN (
        SELECT DISTINCT segment, unnest(items) AS item, unnest(codes) AS code FROM {{ scratch }}.lost
    ) AS known ON known.item = line.item AND known.segment IS NOT DISTINCT FROM line.segment
)
SELECT code, CAST(number // 64 AS INTEGER) AS word, bit_or({{ spell.bit("number % 64") }}) AS bits
FROM wanted
JOIN (SELECT basket, row_number() OVER () AS number FROM (SELECT DISTINCT basket FROM wanted)) USING (basket)
GROUP BY ALL
