{# Fisher's exact test, as one expression.

   p is the tail of a hypergeometric sum, which can have millions of terms. A subquery for it would
   run even when nobody selects p. So the first terms are added exactly, and the rest, which are
   negligible or vary slowly, are integrated (Euler-Maclaurin, Gauss-Legendre).
   Every query on the views plans this, so it is kept short. #}

{% set n_exact_terms = 10 %}

{# Gauss-Legendre's eight points are at plus and minus each of these nodes, with these weights. #}
{% set nodes_and_weights = [
    (0.1834346424956498, 0.3626837833783620),
    (0.5255324099163290, 0.3137066458778873),
    (0.7966664774136267, 0.2223810344533745),
    (0.9602898564975363, 0.1012285362903763)
] %}

{# In: rows with count, antecedent_count, consequent_count and n_baskets.
   Out: the same rows, with a column of this `name`: the logarithm of the one-sided p, to about five
   digits. A row that does not meet `only_if` costs next to nothing, and gets 0. #}
{% macro with_log_p(rows, name="log_p", only_if="true") %}
SELECT
    * EXCLUDE (is_above, a, b, c, d, room, ratio, half, a_far, b_far, c_far, d_far, log_far, log_tail),
    CASE WHEN is_above THEN log_tail WHEN log_tail IS NULL THEN 0 ELSE ln(1 - exp(log_tail)) END AS {{ name }}
FROM {{ with_tail(with_span(with_far_table(with_first_table(rows, only_if)))) }}
{% endmacro %}

{# Stage 1 adds a, b, c and d, the cells of the first term's two-by-two table. Each later term has
   one more in a and d, and one fewer in b and c. Below the mean, the other tail is summed. #}
{% macro with_first_table(rows, only_if) -%}
(
    SELECT
        *,
        count * n_baskets > antecedent_count * consequent_count AS is_above,
        CASE WHEN NOT {{ only_if }} THEN NULL WHEN is_above THEN count ELSE antecedent_count - count + 1 END::DOUBLE AS a,
        antecedent_count - a AS b,
        CASE WHEN is_above THEN consequent_count ELSE n_baskets - consequent_count END - a AS c,
        n_baskets - a - b - c AS d
    FROM {{ rows }}
)
{%- endmacro %}

{# Stage 2 adds what holds where the exact terms end: the `room` for more terms, the `ratio` of one
   term to the one before, and the cells half a step further on, each plus 1 for lgamma. #}
{% macro with_far_table(rows) -%}
(
    SELECT
        *,
        least(b, c) - {{ n_exact_terms }} AS room,
        CASE
            WHEN least(b, c) > {{ n_exact_terms }} THEN
                (b - {{ n_exact_terms }}) * (c - {{ n_exact_terms }})
                / ((a + {{ n_exact_terms + 1 }}) * (d + {{ n_exact_terms + 1 }}))
            ELSE 0
        END AS ratio,
        a + {{ n_exact_terms + 1.5 }} AS a_far,
        b - {{ n_exact_terms - 0.5 }} AS b_far,
        c - {{ n_exact_terms - 0.5 }} AS c_far,
        d + {{ n_exact_terms + 1.5 }} AS d_far
    FROM {{ rows }}
)
{%- endmacro %}

{# Stage 3 adds `half` the distance over which the remaining terms fall by a factor of e^14, and
   `log_far`, the logarithm of the factorials that divide the last exact term. #}
{% macro with_span(rows) -%}
(
    SELECT
        *,
        CASE WHEN ratio > 0 THEN least(room, 28 / (
            sqrt(pow(ln(ratio), 2) + 28 * (1 / a_far + 1 / (b + 2) + 1 / (c + 2) + 1 / d_far)) - ln(ratio)
        )) / 2 END AS half,
        CASE WHEN ratio > 0 THEN
            lgamma(a_far - 0.5) + lgamma(b_far + 0.5) + lgamma(c_far + 0.5) + lgamma(d_far - 0.5)
        END AS log_far
    FROM {{ rows }}
)
{%- endmacro %}

{# Stage 4 adds `log_tail`, which is NULL for a tail with no term. The sum is the first term times
   1 + r0 (1 + r1 (... (the rest))), where each r is the ratio of a term to the one before. #}
{% macro with_tail(rows) -%}
(
    SELECT
        *,
        CASE WHEN least(b, c) >= 0 THEN
            {{ log_first_term() }} + ln(
                {% for k in range(n_exact_terms) %}
                1e0 + (b - {{ k }}e0) * (c - {{ k }}e0) / ((a + {{ k + 1 }}e0) * (d + {{ k + 1 }}e0)) * (
                {% endfor %}
                {{ remaining_terms() }}
                {% for _ in range(n_exact_terms) %}){% endfor %}

            )
        END AS log_tail
    FROM {{ rows }}
)
{%- endmacro %}

{% macro log_first_term() -%}
lgamma(a + b + 1) + lgamma(c + d + 1) + lgamma(a + c + 1) + lgamma(b + d + 1) - lgamma(n_baskets + 1)
- lgamma(a + 1) - lgamma(b + 1) - lgamma(c + 1) - lgamma(d + 1)
{%- endmacro %}

{# The last exact term and all that follow, as a multiple of that term. Terms that fall quickly are
   taken for a geometric series. #}
{% macro remaining_terms() -%}
CASE WHEN ratio < 0.2 THEN 1 / (1 - ratio) ELSE
    1 + (ratio - 1) / 24 + half * (
        0
        {% for node, weight in nodes_and_weights %}
        {% for position in (1 - node, 1 + node) %}
        {% set step = "half * " ~ position ~ "e0" %}
        + {{ weight }}e0 * exp(
            log_far - lgamma(a_far + {{ step }}) - lgamma(b_far - {{ step }})
            - lgamma(c_far - {{ step }}) - lgamma(d_far + {{ step }})
        )
        {% endfor %}
        {% endfor %}
    )
END
{%- endmacro %}
