{# The measures of a rule, which are defined only here. Products of two counts are exact up to three
   billion baskets, so most measures are one correctly rounded division. #}
{% import "store/views/fisher.sql" as fisher %}

{# In: rows with count, antecedent_count, consequent_count, n_baskets and best_general_confidence.
   Out: the same, with the measures that follow from those. #}
{% macro measured(rows) %}
{% set a, x, y, n = "count", "antecedent_count", "consequent_count", "n_baskets" %}
{% set excess = "(count * n_baskets - antecedent_count * consequent_count)" %}
SELECT
    *,
    {{ over(a, n) }} AS support,
    {{ over(a, x) }} AS confidence,
    {{ over("count * n_baskets", "antecedent_count * consequent_count") }} AS lift,
    {{ over(excess, "n_baskets * n_baskets") }} AS leverage,
    CASE
        WHEN count = antecedent_count AND count > 0 THEN 'infinity'::DOUBLE
        ELSE {{ over("antecedent_count * (n_baskets - consequent_count)", "n_baskets * (antecedent_count - count)") }}
    END AS conviction,
    confidence - best_general_confidence AS improvement,
    confidence <= best_general_confidence AS is_redundant,
    {{ over(x, n) }} AS antecedent_support,
    {{ over(y, n) }} AS consequent_support,
    {{ wilson(a, x, "-") }} AS confidence_low,
    {{ wilson(a, x, "+") }} AS confidence_high,
    {{ over(excess, "antecedent_count * n_baskets") }} AS added_value,
    {{ over(excess, "antecedent_count * (n_baskets - consequent_count)") }} AS certainty,
    {{ over(excess, "greatest(count * (n_baskets - antecedent_count), antecedent_count * (consequent_count - count))") }} AS zhangs_metric,
    {{ over(a, "antecedent_count + consequent_count - count") }} AS jaccard,
    {{ over(a, "sqrt(antecedent_count * consequent_count)") }} AS cosine,
    {{ over("count * (antecedent_count / 2e0 + consequent_count / 2e0)", "antecedent_count * consequent_count") }} AS kulczynski,
    {{ over("abs(antecedent_count - consequent_count)", "antecedent_count + consequent_count - count") }} AS imbalance,
    CASE
        WHEN count IN (antecedent_count, consequent_count) AND {{ excess }} > 0 THEN 'infinity'::DOUBLE
        ELSE {{ over("count * (n_baskets - antecedent_count - consequent_count + count)", "(antecedent_count - count) * (consequent_count - count)") }}
    END AS odds_ratio,
    {{ over(excess, "sqrt((antecedent_count * consequent_count)::DOUBLE * ((n_baskets - antecedent_count) * (n_baskets - consequent_count)))") }} AS phi,
    n_baskets * phi * phi AS chi_square
FROM {{ rows }}
{% endmacro %}

{# In: rows with the four counts, the rule's size, its segment's n_items and its run's n_segments.
   Out: the same, with the test of independence. It is slow to plan, so it stands apart.

   The correction is Bonferroni's, in layers. Rules of k items get 1 / (k (k - 1)) of the error rate,
   which sums to 1 over all sizes, and share it among every way to choose k frequent items and to
   split them in two, in every segment. #}
{% macro tested(rows, has_log_p=false) %}
SELECT
    *,
    exp(log_p) AS p_value,
    log_p + ln(greatest(n_segments, 1) * size * (size - 1)) + ln(pow(2, size - 1) - 1)
        + lgamma(greatest(n_items, size) + 1) - lgamma(size + 1) - lgamma(greatest(n_items, size) - size + 1)
        AS log_adjusted_p,
    exp(least(log_adjusted_p, 0)) AS adjusted_p_value,
    adjusted_p_value <= 0.05 AS is_significant
FROM {{ rows if has_log_p else "(" ~ fisher.with_log_p(rows) ~ ")" }}
{% endmacro %}

{# From the columns of stored_evidence, and the count. #}
{% macro evidence() -%}
revenue,
customers,
{{ over("top_customer_count", "count") }} AS top_customer_share,
{{ over("anonymous_count", "count") }} AS anonymous_share,
{{ over("count", "expected_count") }} AS adjusted_lift
{%- endmacro %}

{# The segments of all runs, with what `tested` needs. #}
{% macro segments(prefix) -%}
(SELECT *, count(CASE WHEN n_items > 1 THEN 1 END) OVER (PARTITION BY run_id) AS n_segments FROM {{ prefix }}segments)
{%- endmacro %}

{# One end of the 95% Wilson interval for a share. #}
{% macro wilson(hits, trials, sign) -%}
{% set z = 1.959963984540054 %}
CASE
    WHEN {{ trials }} = 0 THEN NULL
    WHEN {{ hits }} = {{ 0 if sign == "-" else trials }} THEN {{ 0 if sign == "-" else 1 }}
    ELSE ({{ hits }} + {{ z * z / 2 }}e0 {{ sign }} {{ z }}e0 * sqrt(({{ hits }})::DOUBLE * ({{ trials }} - ({{ hits }})) / ({{ trials }}) + {{ z * z / 4 }}e0))
        / ({{ trials }} + {{ z * z }}e0)
END
{%- endmacro %}

{% macro over(numerator, denominator) -%}
({{ numerator }})::DOUBLE / nullif({{ denominator }}, 0)
{%- endmacro %}
