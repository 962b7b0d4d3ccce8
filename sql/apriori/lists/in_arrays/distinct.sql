{# In: the lines. Out: a row for each value of some columns, with a number of its own. #}
SELECT *, row_number() OVER ({{ "ORDER BY " ~ order | join(", ") if order }}) AS key_number
FROM (SELECT DISTINCT {{ columns | join(", ") }} FROM {{ lines.sql }})
