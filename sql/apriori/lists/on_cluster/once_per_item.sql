{# Each row of the query `baskets`, once for each `item` in it, with its `items` and the `carried` columns,
   which are written with a comma after each.
   The work on a basket grows as the square of its size. So with `heads_per_task`, a huge one is
   copied to several tasks, each of which takes its share of the items. #}
{% macro once_per_item(baskets, carried, heads_per_task) -%}
SELECT {{ carried }}explode(items) AS item, items
FROM {{ baskets }}
{%- if heads_per_task %}

WHERE size(items) <= {{ heads_per_task }}
UNION ALL
SELECT {{ carried }}explode(slice(items, start, {{ heads_per_task }})) AS item, items
FROM (
    SELECT /*+ REPARTITION(64, rowid, start) */ *
    FROM (
        SELECT *, explode(sequence(1, size(items), {{ heads_per_task }})) AS start
        FROM {{ baskets }}
        WHERE size(items) > {{ heads_per_task }}
    )
)
{%- endif %}
{%- endmacro %}

{# The `items` that come after the `head`. #}
{% macro tail() -%}
slice(items, CAST(array_position(items, head) AS INTEGER) + 1, size(items))
{%- endmacro %}
