{# In: the lines, and with --time, the baskets' days. Out: a row per day with baskets, or one for them all without --time. #}
SELECT day, count(*) AS n_baskets
FROM (
    {% if lines.basket_days %}
    SELECT day FROM {{ lines.basket_days.sql }}
    {% else %}
    SELECT DISTINCT {{ lines.key | join(", ") }}, NULL::DATE AS day FROM {{ lines.sql }} WHERE {{ lines.has_key }}
    {% endif %}
)
GROUP BY day
ORDER BY day
