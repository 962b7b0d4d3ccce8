{# Each row of the query `baskets`, once for each `item` in it, with its `items` and the `carried` columns,
   which are written with a comma after each.
   The work on a basket grows as the square of its size. So with `heads_per_task`, a huge one is
   copied to several tasks, each of which takes its share of the items. Only Spark asks for that. #}
{% macro once_per_item(baskets, carried, heads_per_task, spell) -%}
SELECT {{ carried }}{{ spell.explode("items") }} AS item, items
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
