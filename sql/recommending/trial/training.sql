{# In: the lines, and the split `baskets`. Out: the lines of those that are not held out. #}
SELECT line.*
FROM {{ lines.sql }} AS line
SEMI JOIN (FROM {{ baskets }} WHERE NOT is_held_out) AS kept ON true
    {% for column in lines.key %}
    AND kept.{{ column }} IS NOT DISTINCT FROM line.{{ column }}
    {% endfor %}
