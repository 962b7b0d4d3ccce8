{# A table macro: what to offer with the items of one cart. #}
{% import "store/views/recommending.sql" as recommending %}
recommend(items,
{% call recommending.definition("SELECT 1 AS cart, unnest(list_append(items::VARCHAR[], NULL)) AS item") %}
SELECT * EXCLUDE (cart)
{% endcall %}
