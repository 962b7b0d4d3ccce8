{# In: the lines of baskets that lie on one day. Out: those in the window, with their `day`. #}
{% import "lines/window.sql" as window %}
SELECT * {{ spell.without("moment") }}, {{ window.day("moment", zone, spell) }} AS day
FROM {{ lines }}
WHERE {{ window.inside("moment", start, end) }}
