{# In: the `tails` of a stripe of heads.
   Out: a row per cell that reaches the threshold. A cell is a head with one commoner partner,
   numbered so that one integer is all there is to group by. In screening, the partners below
   a head's commonest ones share cells. Any columns of the tails that are `summed` are added up too. #}
{% set sums = summed | default([]) %}
{% set partner = "greatest(partner, first_shared + (partner & shared_mask))" if screening else "partner" %}
SELECT CAST(cell AS BIGINT) AS cell, count(*) AS count{% for name in sums %}, sum({{ name }}) AS {{ name }}{% endfor +%}
FROM (
    SELECT {{ spell.below(array_size, "base + " ~ partner) if array_size else "base + partner" }} AS cell{% for name in sums %}, {{ name }}{% endfor +%}
    FROM (
        SELECT base, {% for name in sums %}{{ name }}, {% endfor %}{{ "first_shared, shared_mask, " if screening }}{{ spell.explode("partners") }} AS partner
        FROM tails
    )
)
GROUP BY cell
HAVING count(*) >= {{ min_count }}
