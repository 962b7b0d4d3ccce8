{# In: the lines, and the baskets' `spans`. Out: the keys of those baskets whose lines are not all on one day,
   which includes any that has a line with no time.
   The rest of the history is only probed, never grouped. #}
{% from "lines/same_basket.sql" import same_basket %}
{% set columns = key | join(", ") %}
SELECT {{ columns }} FROM {{ spans }} WHERE day != last_day
UNION
SELECT {{ columns }}
FROM (
    {% if start %}
    SELECT {{ columns }} FROM {{ lines }} WHERE moment < {{ start }}
    UNION ALL
    {% endif %}
    SELECT {{ columns }} FROM {{ lines }} WHERE moment >= {{ end }}
    UNION ALL
    SELECT {{ columns }} FROM {{ lines }} WHERE moment IS NULL
) AS line
SEMI JOIN {{ spans }} AS span ON {{ same_basket(key, "span") }}
