{# A table macro: what to offer with the items of one cart. A NULL item keeps an empty cart. #}
{% from "store/macros/table_macros.sql" import definition %}
{{ definition(
    "recommend",
    first_parameter="items",
    given_lines="SELECT 1 AS cart, unnest(list_append(items::VARCHAR[], NULL)) AS item, customer::VARCHAR AS of_customer",
    columns="* EXCLUDE (cart)"
) }}
