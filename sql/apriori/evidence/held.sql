{# In: the `nodes` at one depth, and the baskets of their parents.
   Out: a row per node and basket of one slice that holds its items. With `n_amounts`, it has what
   the item at each depth earned, and what the whole basket did. #}
{% set lines %}
(
    SELECT * FROM {{ scratch }}.evidence_lines
    WHERE owner % {{ n_slices }} = {{ part }} AND code IN (SELECT code FROM nodes)
) AS line
{% endset %}
SELECT
    {% if n_amounts %}
    {% for place in range(depth) %}
    held.earned_{{ place }},
    {% endfor %}
    line.revenue AS earned_{{ depth }},
    line.basket_revenue,
    {% endif %}
    nodes.node, line.basket, line.owner, line.is_known
{% if depth %}
FROM {{ scratch }}.held_{{ depth - 1 }} AS held
JOIN nodes ON nodes.parent = held.node
JOIN {{ lines }} ON line.basket = held.basket AND line.code = nodes.code
{% else %}
FROM {{ lines }} JOIN nodes USING (code)
{% endif %}
