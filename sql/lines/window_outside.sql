{# In: the lines, and the baskets' starts.
   Out: one row on the baskets that a user may expect in the window, and that are not in it. #}
{% import "lines/window.sql" as window %}
{% from "lines/same_basket.sql" import same_basket %}
SELECT
    (SELECT count(*) FROM {{ starts }} WHERE NOT ({{ window.inside("start", start, end) }})) AS n_begun,
    count(*) AS n_timeless_baskets,
    CAST(sum(n_rows) AS BIGINT) AS n_timeless_rows
FROM (
    SELECT count(*) AS n_rows
    FROM {{ lines }} AS line
    SEMI JOIN (SELECT * FROM {{ lines }} WHERE moment IS NULL) AS blank ON {{ same_basket(key, "blank") }}
    GROUP BY {{ key | join(", ") }}
    HAVING count(moment) = 0
)
