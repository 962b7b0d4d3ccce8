{# In: `candidates` that proved frequent, and their parents' covers. Out: their own covers. #}
SELECT *
FROM (
SELECT
    c.itemset,
    l.block,
    {% for word in range(width) %}
    l.w{{ word }} & r.w{{ word }} AS w{{ word }}{{ "," if not loop.last }}
    {% endfor %}
{% set parents = scratch ~ "." ~ covers %}
{% include "apriori/covers/parents.sql" %}
)
WHERE ({% for word in range(width) %}w{{ word }}{{ " | " if not loop.last }}{% endfor %}) != 0
