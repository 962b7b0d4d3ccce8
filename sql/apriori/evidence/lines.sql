{# In: the lines, the coded items and the numbered baskets. Out: a row per basket and coded item.
   Money is added as decimals, so that totals do not depend on the order of the rows. #}
{% from "lines/same_basket.sql" import same_basket %}
{% from "apriori/baskets/coded_lines.sql" import coded_lines %}
{% if settings.revenue %}
    {% set amount = "revenue" %}
{% elif settings.quantity %}
    {% set amount = "CAST(price AS DOUBLE) * quantity" %}
{% else %}
    {% set amount = "CAST(price AS DOUBLE)" %}
{% endif %}
SELECT basket, owner, is_known, code, revenue{{ ", size" if settings.adjust_for_size }}
FROM (
    SELECT
        {% for column in lines.key %}
        line.{{ column }},
        {% endfor %}
        code,
        {% if settings.revenue or settings.price %}
        CAST(coalesce(sum(CAST({{ amount }} AS DECIMAL(18, 4))), 0) AS DECIMAL(18, 4))
        {% else %}
        0
        {% endif %}
        AS revenue
    FROM {{ coded_lines(lines, scratch) }}
    GROUP BY ALL
) AS line
JOIN {{ scratch }}.evidence_baskets AS whole ON {{ same_basket(lines.key, "whole") }}
