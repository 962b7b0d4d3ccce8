{# In: the `tails` of a stripe of heads, and the `way` to count them, which `apriori/pairs.py` explains.
   Out: a row per cell that reaches the threshold. A cell is a head with one commoner partner,
   numbered so that one integer is all there is to group by. In screening, partners share cells. #}
{% set cell = "base + (partner & shared_mask)" if way == "screening" else "base + partner" %}
{% set carried = {"screening": "shared_mask, ", "hashing": "signature, ", "array": ""}[way] %}
SELECT CAST(cell AS BIGINT) AS cell, count(*) AS count
FROM (
    SELECT {{ spell.below(array_size, cell) if array_size else cell }} AS cell
    FROM (SELECT base, {{ carried }}{{ spell.explode("partners") }} AS partner FROM tails)
    {% if way == "hashing" %}
    WHERE (signature >> (partner & {{ signature_bits - 1 }})) & 1 = 1
    {% endif %}
)
GROUP BY cell
HAVING count(*) >= {{ min_count }}
