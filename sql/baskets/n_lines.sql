{# In: the lines. Out: how many there are. #}
SELECT count(*) AS n_lines FROM {{ lines.sql }}
