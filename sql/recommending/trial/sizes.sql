{# In: the `baskets`, split for an evaluation. Out: one row, on the two sides of the split. #}
SELECT
    count(*) FILTER (NOT is_held_out) AS n_training,
    count(*) FILTER (is_held_out) AS n_held_out,
    count(*) - count(day) AS n_undated,
    min(day) FILTER (is_held_out) AS held_out_from
FROM {{ baskets }}
