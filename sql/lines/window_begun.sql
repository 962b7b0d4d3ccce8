{# In: lines with the time of their basket's first. Out: the keys of the baskets that began before the window. #}
{% import "lines/window.sql" as window %}
SELECT DISTINCT {{ key | join(", ") }} FROM {{ lines }} WHERE NOT ({{ window.inside("moment", start, end) }})
