{# In: a key, and columns cell1..n of text with their $headings.
   Out: a line per cell that holds an item, and one with no item for a basket that has none. #}
{% import "sources/readings.sql" as readings %}
{% set columns = key | join(", ") %}
{% set heading = "$headings[CAST(name[5:] AS INTEGER)]" %}
WITH
    keyed AS MATERIALIZED (SELECT row_number() OVER () AS place, * FROM {{ rows }}),
    lines AS MATERIALIZED (
        SELECT
            place,
            {{ columns }},
            {% if shape == "matrix" %}
            {{ heading }} AS item,
            {{ readings.amount("value") }} AS quantity
            {% else %}
            {{ heading ~ " || '=' || " if shape == "attributes" }}value AS item
            {% endif %}
        FROM (UNPIVOT keyed ON COLUMNS('^cell') INTO NAME name VALUE value)
        WHERE {{ "value != '0' AND quantity != 0" if shape == "matrix" else "value != ''" }}
    )
SELECT * EXCLUDE (place) FROM lines
UNION ALL BY NAME
SELECT {{ columns }} FROM keyed ANTI JOIN lines USING (place)
