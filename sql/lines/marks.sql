{# In: rows with their number, and columns cell1..n of text. Out: a row per cell that holds anything. #}
SELECT {{ row }}, CAST(name[5:] AS INTEGER) AS place, value COLLATE "binary" AS value
FROM (UNPIVOT {{ rows }} ON COLUMNS('^cell') INTO NAME name VALUE value)
WHERE value != ''
