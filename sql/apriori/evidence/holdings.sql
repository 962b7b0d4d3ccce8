{# Which baskets hold the itemsets of the `nodes` at one `depth` of the tree. #}

{# In: the baskets of the nodes' parents, and the `slice`: its `part` of `n_slices`, and `n_amounts`.
   Out: a row per node and basket of that slice that holds its items. With `n_amounts`, it has what
   the item at each depth earned, and what the whole basket did.
   A parent's basket is tried with each of the parent's children or, `by_lines`, with each of its own
   later items. #}
{% macro holdings(scratch, depth, slice, by_lines) %}
{% set lines %}
(
    SELECT * FROM {{ scratch }}.evidence_lines
    WHERE owner % {{ slice.n_slices }} = {{ slice.part }} AND code IN (SELECT code FROM nodes)
) AS line
{% endset %}
SELECT
    {% if slice.n_amounts %}
    {% for place in range(depth) %}
    held.earned_{{ place }},
    {% endfor %}
    line.revenue AS earned_{{ depth }},
    line.basket_revenue,
    {% endif %}
    nodes.node, nodes.code, line.basket, line.owner, line.is_known
{% if not depth %}
FROM {{ lines }} JOIN nodes ON nodes.code = line.code
{% elif by_lines %}
FROM {{ scratch }}.held_{{ depth - 1 }} AS held
JOIN {{ lines }} ON line.basket = held.basket AND line.code > held.code
JOIN nodes ON nodes.parent = held.node AND nodes.code = line.code
{% else %}
FROM {{ scratch }}.held_{{ depth - 1 }} AS held
JOIN nodes ON nodes.parent = held.node
JOIN {{ lines }} ON line.basket = held.basket AND line.code = nodes.code
{% endif %}
{% endmacro %}

{# The same rows, to select from. The last depth has the most, and no children, so it is not kept. #}
{% macro to_read(scratch, depth, slice, by_lines, is_last) -%}
{% if is_last %}
({{ holdings(scratch, depth, slice, by_lines) }}) AS holding
{% else %}
{{ scratch }}.held_{{ depth }}
{% endif %}
{%- endmacro %}
