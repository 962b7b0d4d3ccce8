{# In: the lines, and $containing. Out: a row per basket that holds all of them, with all its items. #}
SELECT
    {% for name, column in key_names.items() %}
    line.{{ column }} AS {{ name | identifier }},
    {% endfor %}
    list_sort(list(DISTINCT CAST(item AS VARCHAR)) FILTER (WHERE item IS NOT NULL)) AS items
FROM {{ lines.sql }} AS line
SEMI JOIN (
    SELECT {{ lines.key | join(", ") }}
    FROM {{ lines.sql }}
    WHERE list_contains($containing, CAST(item AS VARCHAR)) AND {{ lines.has_key }}
        {% if filter.segment is not none %}
        AND CAST(segment AS VARCHAR) = $segment
        {% endif %}
    GROUP BY ALL
    HAVING count(DISTINCT item) = len($containing)
) AS holder ON true
    {% for column in lines.key %}
    AND holder.{{ column }} IS NOT DISTINCT FROM line.{{ column }}
    {% endfor %}
GROUP BY {% for column in lines.key %}line.{{ column }}{{ ", " if not loop.last }}{% endfor %}

ORDER BY {{ range(1, key_names | length + 1) | join(", ") }}
{{ "LIMIT " ~ filter.limit if filter.limit is not none }}
