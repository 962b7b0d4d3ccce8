{# In: the `marks` that NumPy found in a wide frame. Out: the same, as lines/marks gives them. #}
SELECT
    "at" AS {{ row }},
    CAST(place AS INTEGER) AS place,
    if(amount = 1, '1', CAST(amount AS VARCHAR)) AS value
FROM marks
