{# In: the lines, and the baskets' starts.
   Out: every line of the baskets that start in the window, and its lines that have no key. #}
{% import "lines/window.sql" as window %}
{% from "lines/same_basket.sql" import same_basket %}
SELECT line.* {{ spell.without("moment") }}, kept.day
FROM {{ lines }} AS line
JOIN (
    SELECT *, {{ window.day("start", zone, spell) }} AS day FROM {{ starts }} WHERE {{ window.inside("start", start, end) }}
) AS kept ON {{ same_basket(key, "kept") }}
UNION ALL
SELECT * {{ spell.without("moment") }}, {{ window.day("moment", zone, spell) }}
FROM {{ lines }}
WHERE {{ window.inside("moment", start, end) }}
    AND ({% for column in key if column != "segment" %}{{ " OR " if not loop.first }}{{ column }} IS NULL{% endfor %})
