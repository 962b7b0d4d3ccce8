{# In: the lines of a matrix. Out: whether one basket has the sum of all the others, for every item. #}
SELECT count(*) > 1 AND count(DISTINCT largest_in) = 1 AND bool_and(is_half) AND max(n_lines) > 2
FROM (
    SELECT
        arg_max(({{ key | join(", ") }}), (quantity, {{ key | last }})) AS largest_in,
        sum(quantity) = 2 * max(quantity) AS is_half,
        count(*) AS n_lines
    FROM {{ lines }}
    WHERE item IS NOT NULL
    GROUP BY item
)
