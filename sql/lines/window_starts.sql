{# In: the lines. Out: a row per basket with a line in the window, and the time of its first line.
   The rest of the history is only probed, never grouped. #}
{% import "lines/window.sql" as window %}
{% from "lines/same_basket.sql" import same_basket %}
SELECT {{ key | join(", ") }}, min(moment) AS start
FROM {{ lines }} AS line
SEMI JOIN (
    SELECT DISTINCT {{ key | join(", ") }} FROM {{ lines }} WHERE {{ window.inside("moment", start, end) }}
) AS touched ON {{ same_basket(key, "touched") }}
GROUP BY ALL
