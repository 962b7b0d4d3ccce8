{# In: the lines. Out: one row, with the least and the greatest value of a column. #}
SELECT min({{ column }}) AS low, max({{ column }}) AS high FROM {{ lines }}
