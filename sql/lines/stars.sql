{# In the names that users give for items, a star stands for any text. #}

{# Out: the pattern for a `name`, in which LIKE's own wildcards are escaped. #}
{% macro pattern(name) -%}
replace(regexp_replace({{ name }}, '[%_!]', '!\0', 'g'), '*', '%')
{%- endmacro %}

{# The condition that a `text` fits the result of `pattern`. #}
{% macro fits(text, pattern) -%}
{{ text }} LIKE {{ pattern }} ESCAPE '!'
{%- endmacro %}
