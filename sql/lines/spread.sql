{# In: each row's number and key, the marks, and the $places and $headings of the columns that hold items.
   Out: a line per cell that holds an item, and one with no item for a row that has none. #}
{% import "sources/readings.sql" as readings %}
WITH
    headings AS (SELECT unnest($places) AS place, unnest($headings) AS heading),
    {% if shape == "matrix" %}
    amounts AS MATERIALIZED (
        SELECT value, {{ readings.amount("value", blank) }} AS quantity FROM (SELECT DISTINCT value FROM {{ marks }})
    ),
    {% endif %}
    lines AS (
        {% if shape == "matrix" %}
        SELECT {{ row }}, heading AS item, quantity
        FROM {{ marks }} JOIN headings USING (place) JOIN amounts USING (value)
        WHERE quantity != 0
        {% else %}
        SELECT {{ row }}, {{ "heading || '=' || " if shape == "attributes" }}value AS item
        FROM {{ marks }} JOIN headings USING (place)
        {% endif %}
    )
SELECT * EXCLUDE ({{ row }}) FROM {{ keys }} LEFT JOIN lines USING ({{ row }})
