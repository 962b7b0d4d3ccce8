{# In: the `nodes` at one depth, and the baskets of their parents.
   Out: a row per node and basket of one slice that holds its items, with what those earned. #}
{% set lines %}
(
    SELECT * FROM {{ scratch }}.evidence_lines
    WHERE owner % {{ n_slices }} = {{ part }} AND code IN (SELECT code FROM nodes)
) AS line
{% endset %}
{% if depth %}
SELECT nodes.node, line.basket, line.owner, line.is_known, held.revenue + line.revenue AS revenue
FROM {{ scratch }}.held_{{ depth - 1 }} AS held
JOIN nodes ON nodes.parent = held.node
JOIN {{ lines }} ON line.basket = held.basket AND line.code = nodes.code
{% else %}
SELECT node, basket, owner, is_known, revenue FROM {{ lines }} JOIN nodes USING (code)
{% endif %}
