{# In: the baskets, and a stripe of items as `heads`.
   Out: a row per cell that reaches the threshold. A cell is a head with one commoner partner,
   numbered so that one integer is all there is to group by. In screening, the partners below
   a head's commonest ones share cells. #}
{% from "apriori/baskets/once_per_item.sql" import once_per_item %}
{% set partner = "greatest(partner, first_shared + (partner & shared_mask))" if screening else "partner" %}
{% set baskets %}
(
    SELECT * FROM {{ scratch }}.baskets
    WHERE {{ spell.at("items", 1) }} <= {{ last }} AND {{ spell.at("items", -1) }} > {{ first }}
)
{%- endset %}
SELECT CAST(cell AS BIGINT) AS cell, count(*) AS count
FROM (
    SELECT {{ spell.below(array_size, "base + " ~ partner) if array_size else "base + partner" }} AS cell
    FROM (
        SELECT heads.*, {{ spell.explode(spell.after("items", "head")) }} AS partner
        FROM (
            {{ once_per_item(baskets, "", heads_per_task, spell) | indent(12) }}
        )
        JOIN heads ON head = item
        WHERE item BETWEEN {{ first }} AND {{ last }}
    )
)
GROUP BY cell
HAVING count(*) >= {{ min_count }}
