{# In: the `tails` of a stripe of heads.
   Out: a row per cell that reaches the threshold. A cell is a head with one commoner partner,
   numbered so that one integer is all there is to group by. In screening, the partners below
   a head's commonest ones share cells. #}
{% set partner = "greatest(partner, first_shared + (partner & shared_mask))" if screening else "partner" %}
SELECT CAST(cell AS BIGINT) AS cell, count(*) AS count
FROM (
    SELECT {{ spell.below(array_size, "base + " ~ partner) if array_size else "base + partner" }} AS cell
    FROM (
        SELECT base, {{ "first_shared, shared_mask, " if screening }}{{ spell.explode("partners") }} AS partner
        FROM tails
    )
)
GROUP BY cell
HAVING count(*) >= {{ min_count }}
