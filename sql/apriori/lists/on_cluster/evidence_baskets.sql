{# In: the lines. Out: a row per basket, with a number and its owner:
   the number of its customer's first basket, or its own if it is anonymous. #}
{% from "apriori/baskets/amount.sql" import amount %}
{% from "apriori/baskets/numbered_lines.sql" import numbered_lines %}
{% set key %}{% for column in lines.key %}line.{{ column }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
{% set task = "hash(" ~ key ~ ") & 1023" %}
SELECT
    *,
    {% if settings.customer %}
    customer IS NOT NULL AS is_known,
    {# Anonymous baskets may be most of them, and must not all go to one task. #}
    CASE
        WHEN customer IS NULL THEN basket
        ELSE min(basket) OVER (PARTITION BY customer, CASE WHEN customer IS NULL THEN basket END)
    END AS owner
    {% else %}
    false AS is_known,
    basket AS owner
    {% endif %}
FROM (
    SELECT
        {{ key }},
        {% if settings.customer %}
        min(customer) AS customer,
        min(customer) != max(customer) AS is_shared,
        {% endif %}
        {% if settings.revenue or settings.price %}
        {# The lines of a hierarchy's groups repeat those of their items. #}
        sum(CASE WHEN {{ "NOT is_group" if lines.copies > 1 else "true" }} THEN {{ amount(settings, money_units) }} ELSE 0 END)
            AS basket_revenue,
        {% endif %}
        {# The number follows from the rows alone, so a task that is run again gives the same ones. #}
        (CAST({{ task }} AS BIGINT) << 32) + row_number() OVER (PARTITION BY {{ task }} ORDER BY {{ key }}) AS basket
    FROM {{ numbered_lines(lines, scratch, true) }}
    GROUP BY {{ key }}
)
