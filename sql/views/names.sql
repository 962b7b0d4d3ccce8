{# Item ids become text through one list for the whole store, with no join or regrouping per row.
   Views avoid lambdas, which older DuckDB clients spell differently, and depend on none of a
   client's settings: default_order, default_collation or integer_division. #}
{% macro of(prefix, ids, text="item") -%}
list_select((SELECT list({{ text }} ORDER BY item_id ASC) FROM {{ prefix }}stored_items), {{ ids }})
{%- endmacro %}

{% macro joined(prefix, ids, text, separator) -%}
list_aggregate({{ of(prefix, ids, text) }}, 'string_agg', '{{ separator }}')
{%- endmacro %}

{# These two read the columns antecedent_ids and consequent_ids. #}
{% macro rule(prefix) -%}
'{' || {{ joined(prefix, "antecedent_ids", "label", ", ") }}
    || '} => {' || {{ joined(prefix, "consequent_ids", "label", ", ") }} || '}'
{%- endmacro %}

{% macro rule_id(prefix) -%}
{% set with_length = "strlen(item) || ':' || item" %}
md5({{ joined(prefix, "antecedent_ids", with_length, "") }} || '>' || {{ joined(prefix, "consequent_ids", with_length, "") }})
{%- endmacro %}
