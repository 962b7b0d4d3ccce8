{# In: the lines, and any `verdicts` on their items.
   Out: each line with `left_out`, the reason why it does not count, if there is one. #}
{% set columns = key | join(", ") %}
{% from "lines/same_basket.sql" import same_basket %}
WITH
    named AS {{ spell.inlined() }} (
        {% if verdicts %}
        SELECT line.* {{ spell.without("item") }}, known.item, known.left_out
        FROM {{ lines }} AS line
        LEFT JOIN {{ verdicts }} AS known ON known.spelling = CAST(line.item AS STRING)
        {% else %}
        SELECT *, CAST(NULL AS STRING) AS left_out FROM {{ lines }}
        {% endif %}
    ),
    netted AS (
        {% if nets %}
        SELECT
            line.* {{ spell.without("left_out") }},
            CASE
                WHEN refund.is_return THEN 'returns'
                ELSE coalesce(line.left_out, unsold.left_out)
            END AS left_out
        FROM named AS line
        LEFT JOIN (
            {# Only what has a line of zero or less can lose anything, so nothing else is grouped. #}
            SELECT {{ columns }}, true AS is_return
            FROM named AS line
            SEMI JOIN (SELECT {{ columns }} FROM named WHERE quantity < 0) AS low ON {{ same_basket(key, "low") }}
            GROUP BY ALL
            HAVING min(quantity) < 0 AND max(quantity) <= 0
        ) AS refund ON {{ same_basket(key, "refund") }}
        LEFT JOIN (
            {# Decimals, so that 0.1 + 0.2 - 0.3 comes to zero. #}
            SELECT {{ columns }}, item, 'not_positive' AS left_out
            FROM named AS line
            SEMI JOIN (SELECT {{ columns }}, item FROM named WHERE quantity IS NULL OR quantity < 1e-9) AS low
                ON {{ same_basket(key, "low") }} AND line.item = low.item
            GROUP BY ALL
            HAVING coalesce(sum(CAST(quantity AS DECIMAL(28, 9))), 0) <= 0
        ) AS unsold ON {{ same_basket(key, "unsold") }} AND line.item = unsold.item
        {% else %}
        SELECT * FROM named
        {% endif %}
    )
{% if most %}
SELECT line.* {{ spell.without("left_out") }}, coalesce(large.left_out, line.left_out) AS left_out
FROM netted AS line
LEFT JOIN (
    SELECT {{ columns }}, 'too_large' AS left_out
    FROM netted AS kept
    WHERE kept.left_out IS NULL
    GROUP BY ALL
    HAVING count(DISTINCT item) > {{ most }}
) AS large ON {{ same_basket(key, "large") }}
{% else %}
SELECT * FROM netted
{% endif %}
