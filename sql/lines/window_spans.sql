{# In: the lines. Out: a row per basket with a line in the window, with the first and the last day of those lines. #}
{% import "lines/window.sql" as window %}
SELECT
    {{ key | join(", ") }},
    {{ window.day("min(moment)", zone, spell) }} AS day,
    {{ window.day("max(moment)", zone, spell) }} AS last_day
FROM {{ lines }}
WHERE {{ window.inside("moment", start, end) }}
    {% for column in key if column != "segment" %}
    AND {{ column }} IS NOT NULL
    {% endfor %}
GROUP BY {{ key | join(", ") }}
