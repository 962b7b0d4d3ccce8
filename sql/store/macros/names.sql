{# Turns item ids into text, through one list for the whole store, with no join or regrouping per row.
   Put a query's joins in a subquery, and the names outside it. Otherwise a filter can lead DuckDB to
   hash the rows with a copy of the whole list in each.

   Views avoid lambdas, which older DuckDB clients spell differently, and depend on none of a
   client's settings: default_order, default_collation or integer_division. #}

{# In: a list of `ids`, and an expression over `stored_items`. Out: a list of its values. #}
{% macro of(prefix, ids, text="item") -%}
list_select((SELECT list({{ text }} ORDER BY item_id ASC) FROM {{ prefix }}stored_items), {{ ids }})
{%- endmacro %}

{% macro joined(prefix, ids, text, separator) -%}
list_aggregate({{ of(prefix, ids, text) }}, 'string_agg', '{{ separator }}')
{%- endmacro %}

{# One side of a rule as people read it: "milk, tea". #}
{% macro side_text(prefix, ids) -%}
{{ joined(prefix, ids, "label", ", ") }}
{%- endmacro %}

{# One side of a rule as its id has it: "4:milk3:tea". The lengths keep any two sides apart. #}
{% macro side_key(prefix, ids) -%}
{{ joined(prefix, ids, item_key("item"), "") }}
{%- endmacro %}

{% macro item_key(item) -%}
strlen({{ item }}) || ':' || {{ item }}
{%- endmacro %}

{# A rule's text and its id, from the texts and the keys of its two sides. #}
{% macro rule_of(left, right) -%}
concat('{', {{ left }}, '} => {', {{ right }}, '}')
{%- endmacro %}

{% macro rule_id_of(left, right) -%}
md5(concat({{ left }}, '>', {{ right }}))
{%- endmacro %}

{# The next two read the columns `antecedent_ids` and `consequent_ids`. A caller that has written
   the antecedent out already gives that column as `left`. #}
{% macro rule(prefix, left=none) -%}
{{ rule_of(left or side_text(prefix, "antecedent_ids"), side_text(prefix, "consequent_ids")) }}
{%- endmacro %}

{% macro rule_id(prefix, left=none) -%}
{{ rule_id_of(left or side_key(prefix, "antecedent_ids"), side_key(prefix, "consequent_ids")) }}
{%- endmacro %}

{# The four columns that name a rule. `left_text` and `left_key` are as `left` above. #}
{% macro rule_columns(prefix, left_text=none, left_key=none) -%}
{{ rule_id(prefix, left_key) }} AS rule_id,
{{ rule(prefix, left_text) }} AS rule,
{{ of(prefix, "antecedent_ids") }} AS antecedent,
{{ of(prefix, "consequent_ids") }} AS consequent
{%- endmacro %}
