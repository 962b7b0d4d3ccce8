{# In: a $job and a $kind. Out: a row for each of its good runs, the latest first. #}
{% import "store/macros/runs.sql" as runs %}
FROM ({{ runs.places(schema ~ ".") }})
WHERE job COLLATE "binary" = $job AND kind = $kind
ORDER BY place ASC
