{# In: rows with count, antecedent_count, consequent_count and n_baskets.
   Out: the same, with log_p: the logarithm of Fisher's one-sided p, to about five digits.

   p is the tail of a hypergeometric sum, which can have millions of terms. A subquery for it would
   run even when nobody selects p, so this is one expression: the first terms are added exactly, and
   the rest, which are negligible or vary slowly, are integrated (Euler-Maclaurin, Gauss-Legendre).
   Below the mean, the other tail is summed. a, b, c and d are the cells of the first term's table.
   Every query on the views plans this, so it is kept short. #}
{% macro with_log_p(rows) %}
{% set terms = 10 %}
{% set gauss = [
    (0.1834346424956498, 0.3626837833783620), (0.5255324099163290, 0.3137066458778873),
    (0.7966664774136267, 0.2223810344533745), (0.9602898564975363, 0.1012285362903763)
] %}
SELECT
    * EXCLUDE (is_above, a, b, c, d, room, ratio, half, a_far, b_far, c_far, d_far, log_far, log_tail),
    CASE WHEN is_above THEN log_tail WHEN log_tail IS NULL THEN 0 ELSE ln(1 - exp(log_tail)) END AS log_p
FROM (
    SELECT *, CASE WHEN least(b, c) >= 0 THEN
        lgamma(a + b + 1) + lgamma(c + d + 1) + lgamma(a + c + 1) + lgamma(b + d + 1) - lgamma(n_baskets + 1)
        - lgamma(a + 1) - lgamma(b + 1) - lgamma(c + 1) - lgamma(d + 1) + ln(
        {% for k in range(terms) %}
        1e0 + (b - {{ k }}e0) * (c - {{ k }}e0) / ((a + {{ k + 1 }}e0) * (d + {{ k + 1 }}e0)) * (
        {% endfor %}
        CASE WHEN ratio < 0.2 THEN 1 / (1 - ratio) ELSE
            1 + (ratio - 1) / 24 + half * (0
            {% for node, weight in gauss %}
            {% for step in ("half * " ~ (1 - node) ~ "e0", "half * " ~ (1 + node) ~ "e0") %}
            + {{ weight }}e0 * exp(
                log_far - lgamma(a_far + {{ step }}) - lgamma(b_far - {{ step }})
                - lgamma(c_far - {{ step }}) - lgamma(d_far + {{ step }})
            )
            {% endfor %}
            {% endfor %}
            )
        END
        {{ ")" * terms }}
    ) END AS log_tail
    FROM (
        SELECT
            *,
            {# Half the distance over which the remaining terms fall by a factor of e^14. #}
            CASE WHEN ratio > 0 THEN least(room, 28 / (
                sqrt(pow(ln(ratio), 2) + 28 * (1 / a_far + 1 / (b + 2) + 1 / (c + 2) + 1 / d_far)) - ln(ratio)
            )) / 2 END AS half,
            CASE WHEN ratio > 0 THEN
                lgamma(a_far - 0.5) + lgamma(b_far + 0.5) + lgamma(c_far + 0.5) + lgamma(d_far - 0.5)
            END AS log_far
        FROM (
            SELECT
                *,
                least(b, c) - {{ terms }} AS room,
                CASE WHEN least(b, c) > {{ terms }}
                    THEN (b - {{ terms }}) * (c - {{ terms }}) / ((a + {{ terms + 1 }}) * (d + {{ terms + 1 }})) ELSE 0
                END AS ratio,
                a + {{ terms + 1.5 }} AS a_far, b - {{ terms - 0.5 }} AS b_far,
                c - {{ terms - 0.5 }} AS c_far, d + {{ terms + 1.5 }} AS d_far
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
