{# In: the lines. Out: about one in `one_in` values of a key column, in order, to cut slices at. #}
SELECT DISTINCT {{ column }} AS value
FROM {{ lines.sql }}
WHERE hash({{ column }}) % {{ one_in }} = 0 AND {{ column }} IS NOT NULL
ORDER BY value
