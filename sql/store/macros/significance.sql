{# What makes a rule significant, clear or reliable, and a shift significant. The views, the readers
   and the report all take these tests from here. #}
{% import "store/macros/fisher.sql" as fisher %}

{% set error_rate = 0.05 %}

{# The columns that `tested` reads beside the four counts, and those that it adds for its own use. #}
{% set inputs = "n_items, n_segments, size" %}
{% set workings = "log_p, log_adjusted_p" %}

{# In: rows with count, antecedent_count, consequent_count and n_baskets, the rule's size, its
   segment's n_items and its run's n_segments. With `has_log_p`, they have been through Fisher's test.
   Out: the same rows, with p_value, adjusted_p_value and is_significant.
   The test is slow to plan, so it stands apart from the other measures.

   The correction is Bonferroni's, in layers. Rules of k items get 1 / (k (k - 1)) of the error rate,
   which sums to 1 over all sizes, and share it among every way to choose k frequent items and to
   split them in two, in every segment. #}
{% macro tested(rows, has_log_p=false) %}
{% set log_layers = "ln(greatest(n_segments, 1) * size * (size - 1))" %}
{% set log_splits = "ln(pow(2, size - 1) - 1)" %}
{% set log_choices = "lgamma(greatest(n_items, size) + 1) - lgamma(size + 1) - lgamma(greatest(n_items, size) - size + 1)" %}
SELECT
    *,
    exp(log_p) AS p_value,
    log_p + {{ log_layers }} + {{ log_splits }} + {{ log_choices }} AS log_adjusted_p,
    exp(least(log_adjusted_p, 0)) AS adjusted_p_value,
    adjusted_p_value <= {{ error_rate }} AS is_significant
{% if has_log_p %}
FROM {{ rows }}
{% else %}
FROM ({{ fisher.with_log_p(rows) }})
{% endif %}
{% endmacro %}

{# A segment with fewer than two frequent items has no rule to test. #}
{% macro can_have_rules() -%}
n_items > 1
{%- endmacro %}

{# Out: a row for each segment of every run, with the `n_segments` of that run that were tested. #}
{% macro segments(prefix) -%}
(
    SELECT *, count(CASE WHEN {{ can_have_rules() }} THEN 1 END) OVER (PARTITION BY run_id) AS n_segments
    FROM {{ prefix }}segments
)
{%- endmacro %}

{# A measured rule is clear if even the low end of its confidence beats every simpler rule. No
   redundant rule can be, so asking that first spares most rules the interval. #}
{% macro is_clear() -%}
CASE WHEN is_redundant THEN false ELSE confidence_low > best_general_confidence END
{%- endmacro %}

{# A measured and tested rule is reliable if neither a simpler rule nor chance explains it. #}
{% macro is_reliable() -%}
{{ is_clear() }} AND is_significant
{%- endmacro %}

{# In: rows with a rule's count, antecedent_count and confidence, and the same with `earlier_`.
   Out: the same rows, with `z` for the difference in confidence where `is_testable` holds.
   It compares two proportions, pooled, with Yates's correction. #}
{% macro with_shift_z(rows, is_testable) -%}
SELECT
    *,
    CASE WHEN {{ is_testable }} AND confidence IS NOT NULL AND earlier_confidence IS NOT NULL THEN
        sign(confidence - earlier_confidence)
        * greatest(abs(confidence - earlier_confidence) - spread / 2, 0)
        / nullif(sqrt(pooled * (1 - pooled) * spread), 0)
    END AS z
FROM (
    SELECT
        *,
        1::DOUBLE / nullif(antecedent_count, 0) + 1::DOUBLE / nullif(earlier_antecedent_count, 0) AS spread,
        (count + earlier_count)::DOUBLE / nullif(antecedent_count + earlier_antecedent_count, 0) AS pooled
    FROM {{ rows }}
)
{%- endmacro %}

{# Whether `z` is significant as one of `n_tests`. 2φ(z) / z bounds its two-sided p-value. #}
{% macro is_shift(z, n_tests) -%}
{{ n_tests }} * sqrt(2 / pi()) * exp(-{{ z }} * {{ z }} / 2) <= {{ error_rate }} * abs({{ z }})
{%- endmacro %}
