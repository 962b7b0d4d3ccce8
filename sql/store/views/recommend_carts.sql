{# A table macro: what to offer for each cart of a table with the columns `basket` and `item`. #}
{% import "store/views/recommending.sql" as recommending %}
recommend_carts(carts,
{% call recommending.definition("SELECT basket AS cart, item::VARCHAR AS item FROM query_table(carts)") %}
SELECT cart AS basket, * EXCLUDE (cart)
{% endcall %}
