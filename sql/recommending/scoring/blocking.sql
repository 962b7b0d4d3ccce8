{# Which items `--never-offer` names. #}
{% import "lines/stars.sql" as stars %}

{# A name as it is compared. Accents can be typed in two ways. `ignores_case` is SQL. #}
{% macro spelling(text, ignores_case) -%}
nfc_normalize(CASE WHEN {{ ignores_case }} THEN lower({{ text }}) ELSE {{ text }} END) COLLATE "binary"
{%- endmacro %}

{# In: `items` with the columns item, label and categories; and a list of `patterns`, in which a star
   is any text. Out: a row for each pattern and item that it names, by value, label or category.
   A label that several items share has the item added, so it is also tried without that. #}
{% macro matches(items, patterns, ignores_case) -%}
WITH
    patterns AS MATERIALIZED (
        SELECT pattern, {{ spelling("pattern", ignores_case) }} AS wanted
        FROM (SELECT unnest({{ patterns }}::VARCHAR[]) AS pattern)
    ),
    names AS MATERIALIZED (
        SELECT item, {{ spelling("name", ignores_case) }} AS name
        FROM (
            SELECT item, unnest(list_concat([item, label, replace(label, ' (' || item || ')', '')], categories)) AS name
            FROM {{ items }}
            WHERE EXISTS (FROM patterns)
        )
    )
SELECT pattern, item FROM names JOIN patterns ON name = wanted
UNION
SELECT pattern, item
FROM names
JOIN (
    SELECT pattern, {{ stars.pattern("wanted") }} AS alike
    FROM patterns
    WHERE contains(pattern, '*')
) ON {{ stars.fits("name", "alike") }}
{%- endmacro %}

{# The condition that the `item` of a row of `items` is named by none of the patterns. #}
{% macro is_allowed(items, patterns, ignores_case) -%}
item COLLATE "binary" NOT IN (SELECT item FROM ({{ matches(items, patterns, ignores_case) }}))
{%- endmacro %}
