{# In: the lines, and the SQL that reads their possible quantity as a `number`. Out: one row. #}
SELECT
    count(maybe_quantity) AS n_filled,
    count(*) FILTER (WHERE {{ number }} > 0) AS n_sold,
    count(*) FILTER (WHERE {{ number }} < 0) AS n_negative
FROM {{ lines }}
