{# The conditions of a filter. A measure is one correctly rounded division, so comparing it with
   the nearest double keeps a row that sits exactly on the threshold. #}
{% macro shared(filter, size) %}
    {% if filter.segment is not none %} AND segment COLLATE "binary" = $segment {% endif %}
    {% if filter.min_size %} AND {{ size }} >= $min_size {% endif %}
    {% if filter.max_size %} AND {{ size }} <= $max_size {% endif %}
    {% for measure in ("count", "support", "confidence", "lift") %}
    {% if filter["min_" + measure] is defined and filter["min_" + measure] is not none %}
    AND {{ measure }} >= CAST(CAST($min_{{ measure }} AS VARCHAR) AS DOUBLE)
    {% endif %}
    {% endfor %}
{% endmacro %}

{% macro bounded(filter) %}
    {% for name, sign in (("at_least", ">="), ("at_most", "<=")) %}
    {% for bound in filter[name] %}
    AND {{ bound.measure }} {{ sign }} ${{ name }}[{{ loop.index }}]
    {% endfor %}
    {% endfor %}
{% endmacro %}

{# The itemset with this id holds an item of each of the bound lists of ids. #}
{% macro holds(schema, id, name, filter) %}
    {% for _ in filter[name] %}
    AND {{ id }} IN (
        SELECT itemset_id
        FROM (SELECT itemset_id, unnest(item_ids) AS item_id FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id)
        WHERE item_id IN (SELECT unnest((${{ name }}::INTEGER[][])[{{ loop.index }}]))
    )
    {% endfor %}
{% endmacro %}
