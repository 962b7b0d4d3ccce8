{# In: the baskets, and some `heads`. Out: a row per basket and head, with the items that follow it. #}
{% from "apriori/lists/on_cluster/once_per_item.sql" import once_per_item, tail %}
{% set baskets %}
(
    SELECT * FROM {{ scratch }}.{{ table }}
    WHERE try_element_at(items, 1) <= {{ last }} AND try_element_at(items, -1) > {{ first }}
)
{%- endset %}
SELECT heads.*, {{ tail() }} AS partners
FROM (
    {{ once_per_item(baskets, "", heads_per_task) | indent(4) }}
)
JOIN heads ON head = item
WHERE item BETWEEN {{ first }} AND {{ last }}
