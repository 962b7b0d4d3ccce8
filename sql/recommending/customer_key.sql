{# A customer as histories know them. Numbers come as floats wherever some are missing, so 17850.0
   is the customer 17850. #}
{% macro customer_key(value) -%}
regexp_replace(CAST({{ value }} AS VARCHAR), '^(-?[0-9]+)\.0+$', '\1') COLLATE "binary"
{%- endmacro %}
