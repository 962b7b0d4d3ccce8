{# The clauses of a filter. Each condition begins with AND, and reads the filter's bound values. #}

{# The conditions that rules and itemsets share. A measure is one correctly rounded division, so
   comparing it with the nearest double keeps a row that sits exactly on the threshold. #}
{% macro shared_conditions(filter) %}
    {% if filter.segment is not none %} AND segment COLLATE "binary" = $segment {% endif %}
    {% if filter.min_size %} AND size >= $min_size {% endif %}
    {% if filter.max_size %} AND size <= $max_size {% endif %}
    {% for measure in ("count", "support", "confidence", "lift") %}
    {% set option = "min_" ~ measure %}
    {% if filter[option] is defined and filter[option] is not none %}
    AND {{ measure }} >= CAST(CAST(${{ option }} AS VARCHAR) AS DOUBLE)
    {% endif %}
    {% endfor %}
{% endmacro %}

{# Each of the `bounds` names a measure. Their values are bound as a list under the `option`'s name. #}
{% macro within_bounds(option, comparison, bounds) %}
    {% for bound in bounds %}
    AND {{ bound.measure }} {{ comparison }} ${{ option }}[{{ loop.index }}]
    {% endfor %}
{% endmacro %}

{# The itemset in the column `id` holds an item for each of the `names`. A name may match several
   items, so a list of ids for each is bound under the `option`'s name. #}
{% macro holds(schema, id, option, names) %}
    {% for _ in names %}
    AND {{ id }} IN (
        SELECT itemset_id
        FROM (SELECT itemset_id, unnest(item_ids) AS item_id FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id)
        WHERE item_id IN (SELECT unnest((${{ option }}::INTEGER[][])[{{ loop.index }}]))
    )
    {% endfor %}
{% endmacro %}

{% macro limit(filter) %}
    {% if filter.limit is not none %}
    LIMIT {{ filter.limit }}
    {% endif %}
{% endmacro %}
