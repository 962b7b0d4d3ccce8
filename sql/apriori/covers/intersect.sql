{# In: `candidates` that proved frequent, and their parents' covers. Out: their own covers. #}
{% from "apriori/covers/parents.sql" import parent_blocks %}
SELECT *
FROM (
    SELECT
        c.itemset,
        l.block,
        {% for word in range(width) %}
        l.w{{ word }} & r.w{{ word }} AS w{{ word }}{{ "," if not loop.last }}
        {% endfor %}
    FROM {{ parent_blocks(scratch ~ "." ~ covers, scratch, spell) | indent(4) }}
)
WHERE ({% for word in range(width) %}w{{ word }}{{ " | " if not loop.last }}{% endfor %}) != 0
