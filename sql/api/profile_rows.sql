{# In: the lines as they were read, and the SQL of their quantity if they have one. Out: one row. #}
SELECT
    count(*) AS n_rows,
    count(*) FILTER (WHERE NOT {{ lines.has_key }}) AS n_rows_without_key,
    count(*) - count(item) AS n_rows_without_item,
    count(item) FILTER (WHERE {{ lines.has_key }}) - (
        SELECT count(item)
        FROM (SELECT DISTINCT {{ lines.key | join(", ") }}, item FROM {{ lines.as_read.sql }})
        WHERE {{ lines.has_key }}
    ) AS n_repeats,
    {{ "count(*) FILTER (WHERE " ~ quantity ~ " < 0)" if quantity else "NULL" }} AS n_negative_rows
FROM {{ lines.as_read.sql }}
