{# In: a file of rows whose cells are joined into one.
   Out: each row as a list of items, or else as numbered columns. #}
{% import "sources/text.sql" as text %}
SELECT
    {% if not is_baskets %}
    {% for place in range(1, width + 1) %}
    cells[{{ place }}] AS column{{ place }},
    {% endfor %}
    {% else %}
    {{ "cells[1]" if width == 1 else "list_filter(cells, lambda cell: cell != '')" }} AS items
    {% endif %}
FROM (SELECT string_split(cell0, chr(31)) AS cells FROM {{ text.read(path, 1) }})
