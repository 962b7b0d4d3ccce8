{# In: the `tails` of a stripe of heads.
   Out: a row per cell that reaches the threshold. A cell is a head with one commoner partner,
   numbered so that one integer is all there is to group by. In `screening`, partners share cells.
   With `signature_bits`, only the partners that match their head's signature are counted.
   A `weight` is added up too. It is SQL, which may unnest other lists beside the partners. #}
{% set weight = weight | default("") %}
{% set n_bits = signature_bits | default(0) %}
{% set cell = "base + (partner & shared_mask)" if screening else "base + partner" %}
{% set carried = ["base"] + ([weight ~ " AS weight"] if weight else []) + (["shared_mask"] if screening else []) + (["signature"] if n_bits else []) %}
SELECT CAST(cell AS BIGINT) AS cell, count(*) AS count{{ ", sum(weight) AS weight" if weight }}
FROM (
    SELECT {{ spell.below(array_size, cell) if array_size else cell }} AS cell{{ ", weight" if weight }}
    FROM (SELECT {{ carried | join(", ") }}, {{ spell.explode("partners") }} AS partner FROM tails)
    {% if n_bits %}
    WHERE (signature >> (partner & {{ n_bits - 1 }})) & 1 = 1
    {% endif %}
)
GROUP BY cell
HAVING count(*) >= {{ min_count }}
