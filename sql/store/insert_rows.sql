{# In: a bound list of values for each of some `columns`. Adds them to a `table`.
   Out: the new rows, with all of the table's columns. #}
INSERT INTO {{ schema }}.{{ table }} BY NAME
SELECT
    {% for column in columns %}
    unnest(${{ column }}) AS {{ column }}{{ "," if not loop.last }}
    {% endfor %}
RETURNING *
