{# In: the lines. Out: one row with what can be learnt of them from a table's statistics alone. #}
SELECT
    (SELECT count(*) FROM {{ lines.sql }}) AS n_lines,
    (SELECT lower(typeof({{ lines.key | last }})) FROM {{ lines.sql }} LIMIT 1) AS key_type
