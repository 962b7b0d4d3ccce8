{# In: the catalog, and some $patterns. Out: a row per pattern that names some items.
   Accents can be typed in two ways, so both sides are normalised. #}
{% import "lines/stars.sql" as stars %}
WITH
    names AS (
        SELECT item, {{ fold }}(nfc_normalize(unnest([spelling, label, label || ' (' || item || ')']))) AS name
        FROM {{ catalog }}
    ),
    patterns AS (
        SELECT pattern, {{ fold }}(nfc_normalize(pattern)) AS wanted, {{ stars.pattern("wanted") }} AS alike
        FROM (SELECT unnest($patterns) AS pattern)
    )
SELECT pattern, coalesce(list(item) FILTER (WHERE name = wanted), list(item)) AS items
FROM names, patterns
WHERE name = wanted OR (contains(pattern, '*') AND {{ stars.fits("name", "alike") }})
GROUP BY pattern
