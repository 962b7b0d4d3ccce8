{# In: the `rows` of the products, of which an item has several. Out: a row per item. #}
{% from "lines/agreeing.sql" import agreed %}
{{ agreed(rows, columns) }}
