{# A table macro: what to offer for each cart of a table with the columns `basket` and `item`. #}
{% from "store/macros/table_macros.sql" import definition %}
{{ definition(
    "recommend_carts",
    first_parameter="carts",
    given_lines="SELECT basket AS cart, item::VARCHAR AS item FROM query_table(carts)",
    columns="cart AS basket, * EXCLUDE (cart)"
) }}
