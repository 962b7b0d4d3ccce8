{# The clauses of a filter. Each condition begins with AND, and reads the filter's bound values. #}
{% import "store/macros/rules.sql" as rules %}

{# In: `rule_rows` like those of `stored_rules`, of a run that `is_textbook` or not.
   Out: the FROM and WHERE clauses that give the rows of `rules.named` that match. Fisher's test is
   there only if a condition or the order needs it. #}
{% macro from_rules(schema, rule_rows, filter, is_textbook) %}
    FROM ({{ rules.named(
        schema ~ ".",
        with_items(schema, rule_rows, filter),
        schema ~ ".stored_itemsets",
        among="WHERE run_id = $run_id",
        with_p_value="p_value" in filter.measures,
        may_be_textbook=is_textbook and "adjusted_p_value" in filter.measures
    ) }})
    WHERE run_id = $run_id {{ rule_conditions(filter) }}
{% endmacro %}

{# Out: those of the `rule_rows` that have the items asked for, which is decided by ids alone. #}
{% macro with_items(schema, rule_rows, filter) %}
    (
        FROM {{ rule_rows }}
        WHERE true
            {{ holds(schema, "itemset_id", "containing", filter.containing) }}
            {{ holds(schema, "antecedent_id", "antecedent", filter.antecedent) }}
            {{ holds(schema, "consequent_id", "consequent", filter.consequent) }}
    )
{% endmacro %}

{# The conditions on a rule's measures. #}
{% macro rule_conditions(filter) %}
    {{ shared_conditions(filter) }}
    {{ within_bounds("at_least", ">=", filter.at_least) }}
    {{ within_bounds("at_most", "<=", filter.at_most) }}
    {{ "AND NOT is_redundant" if filter.drop_redundant }}
    {{ "AND is_significant" if filter.significant }}
{% endmacro %}

{# The logarithms still differ where a p-value is too small for a double. #}
{% macro order_of_rules(measure) %}
    ORDER BY
        {% if measure == "p_value" %}
        log_p ASC NULLS LAST,
        {% elif measure == "adjusted_p_value" %}
        log_adjusted_p ASC NULLS LAST,
        {% else %}
        {{ measure }} DESC NULLS LAST,
        {% endif %}
        count DESC, antecedent_count ASC, itemset_id ASC, consequent_id ASC
{% endmacro %}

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
