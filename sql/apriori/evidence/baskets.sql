{# In: the lines. Out: a row per basket, with a number, its size in items of any frequency, and its
   owner: the number of its customer's first basket, or its own if it is anonymous. #}
{% set key = lines.key | join(", ") %}
{# Anonymous baskets may be most of them, and must not all go to one task. #}
{% set apart = ", CASE WHEN customer IS NULL THEN basket END" if spell.is_distributed else "" %}
SELECT
    *,
    {% if settings.customer %}
    customer IS NOT NULL AS is_known,
    CASE WHEN customer IS NULL THEN basket ELSE min(basket) OVER (PARTITION BY customer{{ apart }}) END AS owner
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
        {% if settings.adjust_for_size %}
        count(DISTINCT {{ "CASE WHEN NOT is_group THEN item END" if lines.copies > 1 else "item" }}) AS size,
        {% endif %}
        {{ spell.numbered(key) }} AS basket
    FROM {{ lines.sql }}
    WHERE {{ lines.has_key }}
    GROUP BY {{ key }}
)
