{# In: the lines and the numbered items. Out: a row per line, in any order.
   `key` has the number of the basket in its high bits, and that of the item in its low ones. #}
{% import "apriori/lists/in_arrays/keys.sql" as numbers %}
{% from "apriori/baskets/amount.sql" import amount %}
{% from "apriori/baskets/numbered_lines.sql" import numbered_lines %}
SELECT
    {% if settings.revenue or settings.price %}
    {{ amount(settings, money_units) }} AS amount,
    {% endif %}
    {% if lines.day_number %}
    {{ lines.day_number }} AS day,
    {% endif %}
    {% if customers %}
    coalesce({{ numbers.number(customers) }}, {{ anonymous }}) AS customer,
    {% endif %}
    {{ numbers.number(keys) }} * {{ 2 ** item_bits }} + number AS key
FROM {{ numbered_lines(lines, scratch, has_no_item) }}
{{ numbers.lookup(keys, scratch) }}
{{ numbers.lookup(customers, scratch, "LEFT") if customers }}
