{# In: rows, and the SQL for a column as `text` and as a `number`.
   Out: one row on how many of its values are numbers, and how far those range. #}
SELECT
    count({{ text }}) AS n_values,
    count({{ number }}) AS n_numbers,
    min({{ number }}) AS least,
    max({{ number }}) AS most
FROM {{ rows }}
