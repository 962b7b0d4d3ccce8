{# In: a file of rows whose cells are joined into one.
   Out: each row as a list of items, or else as numbered columns. #}
{% import "sources/text.sql" as text %}
SELECT
    {% if not is_baskets %}
    {% for place in range(1, width + 1) %}
    cells[{{ place }}] AS column{{ place }},
    {% endfor %}
    {% elif width == 1 %}
    cells[1] AS items
    {% else %}
    list_filter(cells, lambda cell: cell IS NOT NULL) AS items
    {% endif %}
FROM (
    SELECT list_transform(string_split(cell0, chr(31)), lambda cell: {{ text.clean("cell", missing) }}) AS cells
    FROM {{ text.read(path, 1) }}
)
