{# The clauses of a filter. Each condition begins with AND, and reads the filter's bound values. #}
{% import "store/macros/rules.sql" as rules %}

{# In: `rule_rows` like those of `stored_rules`, of a run that `is_textbook` or not.
   Out: their rows of `rules.named`. Fisher's test is there only if the filter needs it. #}
{% macro measured(schema, rule_rows, filter, is_textbook) %}
    {{ rules.named(
        schema ~ ".",
        rule_rows,
        schema ~ ".stored_itemsets",
        among="WHERE run_id = $run_id",
        with_p_value="p_value" in filter.measures,
        may_be_textbook=is_textbook and "adjusted_p_value" in filter.measures
    ) }}
{% endmacro %}

{# Out: the FROM and WHERE clauses that give those of the `measured` rows that match. #}
{% macro from_rules(schema, rule_rows, filter, is_textbook) %}
    FROM ({{ measured(schema, with_items(schema, rule_rows, filter), filter, is_textbook) }})
    WHERE run_id = $run_id {{ rule_conditions(filter) }}
{% endmacro %}

{# Out: those of the `rule_rows` that have the items asked for, which is decided by ids alone. #}
{% macro with_items(schema, rule_rows, filter) %}
    (
        SELECT rule.*
        FROM {{ rule_rows }} AS rule
        {% if filter.across %}
        JOIN {{ values_across(schema) }} AS on_left ON on_left.side_id = antecedent_id
        JOIN {{ values_across(schema) }} AS on_right ON on_right.side_id = consequent_id
        WHERE NOT list_has_any(on_left.hashes, on_right.hashes)
        {% else %}
        WHERE true
        {% endif %}
            {{ holds(schema, "itemset_id", "containing", filter.containing) }}
            {{ holds(schema, "antecedent_id", "antecedent", filter.antecedent) }}
            {{ holds(schema, "consequent_id", "consequent", filter.consequent) }}
            {{ holds_only(schema, "antecedent_id", "antecedent_in", filter.antecedent_in) }}
            {{ holds_only(schema, "consequent_id", "consequent_in", filter.consequent_in) }}
    )
{% endmacro %}

{# Out: a row for each itemset whose items all have a value in the column $across, with their `hashes`. #}
{% macro values_across(schema) %}
    (
        SELECT itemset_id AS side_id, list(hashed) AS hashes
        FROM {{ members(schema) }}
        LEFT JOIN (
            SELECT item_id, hash(value) AS hashed
            FROM (FROM {{ schema }}.stored_item_values WHERE run_id = $run_id AND position = $across) AS described
            JOIN {{ schema }}.stored_items AS known ON known.item COLLATE "binary" = described.item
        ) USING (item_id)
        GROUP BY itemset_id
        HAVING count(hashed) = count(*)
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

{% macro order_of_rules(measure) %}
    ORDER BY {{ by_measure(measure) }}, count DESC, antecedent_count ASC, itemset_id ASC, consequent_id ASC
{% endmacro %}

{# The logarithms still differ where a p-value is too small for a double. #}
{% macro by_measure(measure) -%}
{% if measure == "adjusted_p_value" %}
{# Of the rules that have none, those whose sides avoid each other come last. #}
log_adjusted_p ASC NULLS LAST, CASE WHEN log_adjusted_p IS NULL THEN count - expected_count END DESC
{% else %}
{{ "log_p ASC" if measure == "p_value" else measure ~ " DESC" }} NULLS LAST
{% endif %}
{%- endmacro %}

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
        FROM {{ members(schema) }}
        WHERE {{ is_among(option, loop.index) }}
    )
    {% endfor %}
{% endmacro %}

{# Likewise, but all the itemset's items must be in each list. #}
{% macro holds_only(schema, id, option, lists) %}
    {% for _ in lists %}
    AND {{ id }} IN (
        SELECT itemset_id FROM {{ members(schema) }} GROUP BY itemset_id HAVING bool_and({{ is_among(option, loop.index) }})
    )
    {% endfor %}
{% endmacro %}

{% macro members(schema) -%}
(SELECT itemset_id, unnest(item_ids) AS item_id FROM {{ schema }}.stored_itemsets WHERE run_id = $run_id)
{%- endmacro %}

{% macro is_among(option, number) -%}
item_id IN (SELECT unnest((${{ option }}::INTEGER[][])[{{ number }}]))
{%- endmacro %}

{% macro limit(filter) %}
    {% if filter.limit is not none %}
    LIMIT {{ filter.limit }}
    {% endif %}
{% endmacro %}
