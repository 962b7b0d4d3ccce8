{# In: rows with count, antecedent_count, consequent_count and n_baskets.
   Out: the same, with log_p: the logarithm of Fisher's one-sided p, to about six digits.

   p is the tail of a hypergeometric sum, which can have millions of terms. A subquery for it would
   run even when nobody selects p, so this is one expression: the first terms are added exactly, and
   the rest, which are negligible or vary slowly, are integrated (Euler-Maclaurin, Gauss-Legendre).
   Below the mean, the other tail is summed. The cells of the table that is summed are a, b, c, d. #}
{% macro with_log_p(rows) %}
{% set terms = 14 %}
{% set gauss = [
    (0.1488743389816312, 0.2955242247147528), (0.4333953941292472, 0.2692667193099965),
    (0.6794095682990244, 0.2190863625159820), (0.8650633666889845, 0.1494513491505804),
    (0.9739065285171717, 0.0666713443086881)
] %}
SELECT
    * EXCLUDE (is_above, a, b, c, d, log_margins, ratio, spread, half, log_tail),
    CASE WHEN is_above THEN log_tail WHEN least(b, c) < 0 THEN 0 ELSE ln(1 - exp(log_tail)) END AS log_p
FROM (
    SELECT *, CASE WHEN least(b, c) >= 0 THEN {{ log_term("0") }} + ln(
        {% for k in range(terms) %}
        1 + (b - {{ k }}) * (c - {{ k }}) / ((a + {{ k + 1 }}) * (d + {{ k + 1 }})) * (
        {% endfor %}
        CASE WHEN least(b, c) <= {{ terms }} OR ratio < 0.15 THEN 1 / (1 - ratio) ELSE
            1 + (ratio - 1) / 24 + half * (0
            {% for node, weight in gauss %}
            {% for side in (1 - node, 1 + node) %}
            + {{ weight }}e0 * exp({{ log_term("(" ~ terms ~ ".5e0 + half * " ~ side ~ "e0)") }} - ({{ log_term(terms) }}))
            {% endfor %}
            {% endfor %}
            )
        END
        {{ ")" * terms }}
    ) END AS log_tail
    FROM (
        {# Half the distance over which the remaining terms fall by a factor of e^17. #}
        SELECT *, CASE WHEN ratio > 0 THEN least(
            least(b, c) - {{ terms }},
            34 / (sqrt(ln(ratio) * ln(ratio) + 34 * spread) - ln(ratio))
        ) / 2 END AS half
        FROM (
            SELECT
                *,
                CASE WHEN least(b, c) > {{ terms }}
                    THEN (b - {{ terms }}) * (c - {{ terms }}) / ((a + {{ terms + 1 }}) * (d + {{ terms + 1 }})) ELSE 0
                END AS ratio,
                1 / (a + {{ terms }}) + 1 / (b + 2) + 1 / (c + 2) + 1 / (d + {{ terms }}) AS spread,
                lgamma(a + b + 1) + lgamma(c + d + 1) + lgamma(a + c + 1) + lgamma(b + d + 1)
                    - lgamma(n_baskets + 1) AS log_margins
            FROM (
                SELECT
                    *,
                    count * n_baskets > antecedent_count * consequent_count AS is_above,
                    CASE WHEN is_above THEN count ELSE antecedent_count - count + 1 END::DOUBLE AS a,
                    antecedent_count - a AS b,
                    CASE WHEN is_above THEN consequent_count ELSE n_baskets - consequent_count END - a AS c,
                    n_baskets - a - b - c AS d
                FROM {{ rows }}
            )
        )
    )
)
{% endmacro %}

{% macro log_term(k) -%}
log_margins - lgamma(a + 1 + {{ k }}) - lgamma(b + 1 - {{ k }}) - lgamma(c + 1 - {{ k }}) - lgamma(d + 1 + {{ k }})
{%- endmacro %}
