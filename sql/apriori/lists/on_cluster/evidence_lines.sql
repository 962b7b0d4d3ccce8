{# In: the lines, the items that are `coded`, and the numbered baskets. Out: a row per basket and coded item. #}
{% from "apriori/baskets/amount.sql" import amount %}
{% from "apriori/baskets/numbered_lines.sql" import numbered_lines %}
{% from "lines/same_basket.sql" import same_basket %}
SELECT basket, owner, is_known, code, revenue{{ ", basket_revenue" if settings.revenue or settings.price }}

FROM (
    SELECT
        {% for column in lines.key %}
        line.{{ column }},
        {% endfor %}
        code,
        sum({{ amount(settings, money_units) if settings.revenue or settings.price else 0 }}) AS revenue
    FROM {{ numbered_lines(lines, scratch) }}
    JOIN coded USING (number)
    GROUP BY ALL
) AS line
JOIN {{ scratch }}.evidence_baskets AS whole ON {{ same_basket(lines.key, "whole") }}
