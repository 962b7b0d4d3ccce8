{# A table macro: what to offer for each cart of a table with the columns `basket` and `item`.
   Here `customer` names a column, which is quoted, as it goes into a query's text. #}
{% from "store/macros/table_macros.sql" import definition %}
{% set given_lines %}
WITH given_carts AS (FROM query_table(carts))
FROM query(concat(
    'SELECT basket AS cart, item::VARCHAR AS item, ',
    coalesce('"' || replace(customer::VARCHAR, '"', '""') || '"', 'NULL'),
    '::VARCHAR AS of_customer FROM given_carts'
))
{% endset %}
{{ definition(
    "recommend_carts",
    first_parameter="carts",
    given_lines=given_lines,
    columns="cart AS basket, * EXCLUDE (cart)"
) }}
