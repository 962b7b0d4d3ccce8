{# In: the lines. Out: one row, on the baskets that have no time at all. #}
{% from "lines/same_basket.sql" import same_basket %}
SELECT count(*) AS n_baskets, CAST(sum(n_rows) AS BIGINT) AS n_rows
FROM (
    SELECT count(*) AS n_rows
    FROM {{ lines }} AS line
    SEMI JOIN (SELECT * FROM {{ lines }} WHERE moment IS NULL) AS blank ON {{ same_basket(key, "blank") }}
    GROUP BY {{ key | join(", ") }}
    HAVING count(moment) = 0
)
