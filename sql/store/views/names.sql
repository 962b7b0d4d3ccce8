{# Item ids become text through one list for the whole store, with no join or regrouping per row.
   Views avoid lambdas, which older DuckDB clients spell differently, and depend on none of a
   client's settings: default_order, default_collation or integer_division. #}
{% macro of(prefix, ids, text="item") -%}
list_select((SELECT list({{ text }} ORDER BY item_id ASC) FROM {{ prefix }}stored_items), {{ ids }})
{%- endmacro %}

{% macro joined(prefix, ids, text, separator) -%}
list_aggregate({{ of(prefix, ids, text) }}, 'string_agg', '{{ separator }}')
{%- endmacro %}

{# One side of a rule, as its `rule` and its `rule_id` have it. #}
{% macro side_text(prefix, ids) -%}
{{ joined(prefix, ids, "label", ", ") }}
{%- endmacro %}

{% macro side_key(prefix, ids) -%}
{{ joined(prefix, ids, "strlen(item) || ':' || item", "") }}
{%- endmacro %}

{# These two read the columns antecedent_ids and consequent_ids, unless the `left` side is given. #}
{% macro rule(prefix, left=none) -%}
concat('{', {{ left or side_text(prefix, "antecedent_ids") }}, '} => {', {{ side_text(prefix, "consequent_ids") }}, '}')
{%- endmacro %}

{% macro rule_id(prefix, left=none) -%}
md5(concat({{ left or side_key(prefix, "antecedent_ids") }}, '>', {{ side_key(prefix, "consequent_ids") }}))
{%- endmacro %}
