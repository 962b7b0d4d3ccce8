{# The measures of a rule, which are defined only here. Products of two counts are exact up to three
   billion baskets, so most measures are one correctly rounded division. #}

{# In: rows with count, antecedent_count, consequent_count, n_baskets and best_general_confidence,
   which is the highest confidence of any rule with a part of the antecedent.
   Out: the same rows, with the measures that follow from those. #}
{% macro measured(rows) %}
{# The baskets beyond those that chance would give, times n_baskets to keep the number whole. #}
{% set excess = "(count * n_baskets - antecedent_count * consequent_count)" %}
{% set either_count = "antecedent_count + consequent_count - count" %}
SELECT
    *,
    {{ support("count", "n_baskets") }} AS support,
    {{ confidence("count", "antecedent_count") }} AS confidence,
    {{ lift("count", "antecedent_count", "consequent_count", "n_baskets") }} AS lift,
    {{ over(excess, "n_baskets * n_baskets") }} AS leverage,
    CASE
        WHEN count = antecedent_count AND count > 0 THEN 'infinity'::DOUBLE
        ELSE {{ over("antecedent_count * (n_baskets - consequent_count)", "n_baskets * (antecedent_count - count)") }}
    END AS conviction,
    confidence - best_general_confidence AS improvement,
    confidence <= best_general_confidence AS is_redundant,
    {{ support("antecedent_count", "n_baskets") }} AS antecedent_support,
    {{ support("consequent_count", "n_baskets") }} AS consequent_support,
    {{ wilson_low("count", "antecedent_count") }} AS confidence_low,
    {{ wilson_high("count", "antecedent_count") }} AS confidence_high,
    {{ over(excess, "antecedent_count * n_baskets") }} AS added_value,
    {{ over(excess, "antecedent_count * (n_baskets - consequent_count)") }} AS certainty,
    {{ over(
        excess,
        "greatest(count * (n_baskets - antecedent_count), antecedent_count * (consequent_count - count))"
    ) }} AS zhangs_metric,
    {{ over("count", either_count) }} AS jaccard,
    {{ over("count", "sqrt(antecedent_count * consequent_count)") }} AS cosine,
    {{ over(
        "count * (antecedent_count / 2e0 + consequent_count / 2e0)",
        "antecedent_count * consequent_count"
    ) }} AS kulczynski,
    {{ over("abs(antecedent_count - consequent_count)", either_count) }} AS imbalance,
    CASE
        WHEN count IN (antecedent_count, consequent_count) AND {{ excess }} > 0 THEN 'infinity'::DOUBLE
        ELSE {{ over(
            "count * (n_baskets - antecedent_count - consequent_count + count)",
            "(antecedent_count - count) * (consequent_count - count)"
        ) }}
    END AS odds_ratio,
    {{ over(
        excess,
        "sqrt((antecedent_count * consequent_count)::DOUBLE * ((n_baskets - antecedent_count) * (n_baskets - consequent_count)))"
    ) }} AS phi,
    n_baskets * phi * phi AS chi_square
FROM {{ rows }}
{% endmacro %}

{% macro support(count, n_baskets) -%}
{{ over(count, n_baskets) }}
{%- endmacro %}

{% macro confidence(count, antecedent_count) -%}
{{ over(count, antecedent_count) }}
{%- endmacro %}

{% macro lift(count, antecedent_count, consequent_count, n_baskets) -%}
{{ over(count ~ " * " ~ n_baskets, antecedent_count ~ " * " ~ consequent_count) }}
{%- endmacro %}

{# The measures that follow from the columns of `stored_evidence`, and `count`. #}
{% macro evidence() -%}
revenue,
customers,
{{ over("top_customer_count", "count") }} AS top_customer_share,
{{ over("anonymous_count", "count") }} AS anonymous_share
{%- endmacro %}

{# The share of the revenue that is in the baskets beyond the expected ones. #}
{% macro extra_revenue() -%}
revenue * (count - expected_count) / count
{%- endmacro %}

{# The columns that `evidence` reads, and those that it gives; and the other stored revenues. #}
{% set evidence_inputs = "revenue, customers, top_customer_count, anonymous_count, repeats" %}
{% set evidence_outputs = "revenue, customers, top_customer_share, anonymous_share" %}
{% set revenues = "antecedent_revenue, consequent_revenue, basket_revenue" %}

{# The two ends of the 95% Wilson interval for a share. Rounding would miss an end of 0 or 1. #}
{% macro wilson_low(hits, trials) -%}
CASE WHEN {{ trials }} = 0 THEN NULL WHEN {{ hits }} = 0 THEN 0 ELSE {{ wilson(hits, trials, "-") }} END
{%- endmacro %}

{% macro wilson_high(hits, trials) -%}
CASE WHEN {{ trials }} = 0 THEN NULL WHEN {{ hits }} = {{ trials }} THEN 1 ELSE {{ wilson(hits, trials, "+") }} END
{%- endmacro %}

{% macro wilson(hits, trials, sign) -%}
{% set z = 1.959963984540054 %}
(
    {{ hits }} + {{ z * z / 2 }}e0
    {{ sign }} {{ z }}e0 * sqrt(({{ hits }})::DOUBLE * ({{ trials }} - ({{ hits }})) / ({{ trials }}) + {{ z * z / 4 }}e0)
) / ({{ trials }} + {{ z * z }}e0)
{%- endmacro %}

{# A quotient, which is NULL where the denominator is 0. #}
{% macro over(numerator, denominator) -%}
({{ numerator }})::DOUBLE / nullif({{ denominator }}, 0)
{%- endmacro %}
