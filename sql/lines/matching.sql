{# In: the catalog, and $patterns with their $likes. Out: a row per pattern that names some items. #}
SELECT pattern, coalesce(list(item) FILTER (WHERE is_exact), list(item)) AS items
FROM (
    SELECT pattern, item, {{ fold }}(name) = {{ fold }}(nfc_normalize(pattern)) OR name = pattern AS is_exact, name, "like"
    FROM (SELECT item, unnest([spelling, label, label || ' (' || item || ')']) AS name FROM {{ catalog }})
    CROSS JOIN (SELECT unnest($patterns) AS pattern, unnest($likes) AS "like")
)
WHERE is_exact OR (contains(pattern, '*') AND {{ fold }}(name) LIKE {{ fold }}("like") ESCAPE '\')
GROUP BY pattern
