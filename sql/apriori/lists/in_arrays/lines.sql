{# In: the lines. Out: a row per line, in any order, with integers for its basket and its item. #}
{% import "apriori/lists/in_arrays/keys.sql" as numbers %}
{% from "apriori/baskets/amount.sql" import amount %}
{% from "apriori/baskets/numbered_lines.sql" import numbered_lines %}
SELECT
    {% if settings.revenue or settings.price %}
    {% if lines.copies > 1 %}
    {# Lines with no item add to their basket's revenue, so a missing group must not repeat one. #}
    CASE WHEN is_group AND line.item IS NULL THEN 0 ELSE {{ amount(settings, money_units) }} END AS amount,
    {% else %}
    {{ amount(settings, money_units) }} AS amount,
    {% endif %}
    {% endif %}
    {% if lines.day_number %}
    {{ lines.day_number }} AS day,
    {% endif %}
    {% if customers %}
    coalesce({{ numbers.number(customers) }}, {{ anonymous }}) AS customer,
    {% endif %}
    {{ numbers.number(keys) }} AS key,
    {{ numbers.item_hash(lines, of_numbers) }} AS item_hash
{% if of_numbers %}
FROM {{ numbered_lines(lines, scratch, with_no_item=true) }}
{% else %}
FROM (SELECT * FROM {{ lines.sql }} WHERE {{ lines.has_key }}) AS line
{% endif %}
{{ numbers.lookup(keys, scratch) }}
{{ numbers.lookup(customers, scratch, "LEFT") if customers }}
