{# What makes a rule significant, clear or reliable, and a shift significant. The views, the readers
   and the report all take these tests from here.

   A run stores the z of each rule that it tested: see ruleduck.apriori.evidence. One that was mined
   with --no-adjust-for-size stores none, and gets the textbook's test, which is Fisher's. #}
{% from "store/macros/keep_limit.sql" import keep_limit %}
{% import "store/macros/fisher.sql" as fisher %}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/runs.sql" as runs %}

{% set error_rate = 0.05 %}

{# The columns that `expected` and `tested` read beside the four counts, and those that `tested`
   adds for its own use. #}
{% set inputs = "n_items, n_segments, size, is_textbook, tested_expectation, z" %}
{% set workings = "log_p, log_adjusted_p" %}

{% macro is_textbook(settings="settings") -%}
coalesce(({{ settings }} ->> 'adjust_for_size') = 'false', false)
{%- endmacro %}

{# In: `rule_rows` like those of `stored_rules`. Out: the same rows, with their `tested_expectation`
   and `z`, which are NULL for a rule that was ruled out before the test. #}
{% macro with_verdicts(prefix, rule_rows, among) -%}
(
    SELECT rule.*, expected_count AS tested_expectation, z
    FROM {{ rule_rows }} AS rule
    LEFT JOIN {{ runs.rows(prefix, "stored_verdicts", among) }} USING (run_id, itemset_id, consequent_id)
    {{ keep_limit() }}
)
{%- endmacro %}

{# In: rows with the four counts, best_general_confidence and the `inputs`.
   Out: the same rows, with expected_count and adjusted_lift. #}
{% macro expected(rows) -%}
(
    SELECT
        *,
        CASE
            WHEN tested_expectation IS NOT NULL THEN tested_expectation
            WHEN is_textbook THEN {{ measures.over("antecedent_count * consequent_count", "n_baskets") }}
            ELSE antecedent_count * best_general_confidence
        END AS expected_count,
        {{ measures.over("count", "expected_count") }} AS adjusted_lift
    FROM {{ rows }}
)
{%- endmacro %}

{# In: rows with the four counts and the `inputs`.
   Out: the same rows, with p_value, adjusted_p_value and is_significant.

   Fisher's test is slow to plan and to run. So a reader leaves it out unless it is `with_p_value`,
   or the run `may_be_textbook`. The verdict has a test of its own, so that it does not wait for the
   p_value of other runs. #}
{% macro tested(rows, with_p_value=true, may_be_textbook=true) %}
{% set rows = "(" ~ fisher.with_log_p(rows) ~ ")" if with_p_value else rows %}
{% set rows = "(" ~ fisher.with_log_p(rows, "textbook_log_p", only_if="is_textbook") ~ ")" if may_be_textbook else rows %}
SELECT
    * {{ "EXCLUDE (textbook_log_p)" if may_be_textbook }},
    {{ "exp(log_p) AS p_value," if with_p_value }}
    CASE
        {% if may_be_textbook %}
        WHEN is_textbook THEN textbook_log_p + {{ log_correction() }}
        {% endif %}
        WHEN z > 0 THEN {{ log_tail("z") }} + {{ log_correction() }}
    END AS log_adjusted_p,
    exp(least(log_adjusted_p, 0)) AS adjusted_p_value,
    adjusted_p_value <= {{ error_rate }} AS is_significant
FROM {{ rows }}
{% endmacro %}

{# Out: rows of `stored_rules` that include all the significant ones, which spares weighing millions.
   Only a textbook run, which stores no z, gives any others. #}
{% macro may_be_significant(prefix, among, may_be_textbook=true) -%}
(
    FROM {{ runs.rows(prefix, "stored_rules", among) }}
    SEMI JOIN (
        SELECT run_id, itemset_id, consequent_id
        FROM (FROM {{ runs.rows(prefix, "stored_verdicts", among) }} WHERE z > 0)
        JOIN (
            SELECT run_id, itemset_id, segment_id, len(item_ids) AS size FROM {{ runs.rows(prefix, "stored_itemsets", among) }}
        ) USING (run_id, itemset_id)
        JOIN {{ segments(prefix) }} USING (run_id, segment_id)
        WHERE {{ would_pass("z") }}
    ) USING (run_id, itemset_id, consequent_id)
    {% if may_be_textbook %}
    UNION ALL
    FROM {{ runs.rows(prefix, "stored_rules", among) }}
    WHERE run_id IN (SELECT run_id FROM {{ prefix }}runs WHERE {{ is_textbook() }})
    {% endif %}
)
{%- endmacro %}

{# Whether a `z` would be significant for a rule of this `size`, in a row of `segments`. #}
{% macro would_pass(z, size="size", segment="") -%}
exp(least({{ log_tail(z) }} + {{ log_correction(size, segment) }}, 0)) <= {{ error_rate }}
{%- endmacro %}

{# The correction is Bonferroni's, in layers. Rules of k items get 1 / (k (k - 1)) of the error rate,
   which sums to 1 over all sizes, and share it among every way to choose k frequent items and to
   split them in two, in every segment. #}
{% macro log_correction(size="size", segment="") -%}
{% set n_items = "greatest(" ~ segment ~ "n_items, " ~ size ~ ")" %}
{% set layers = "ln(greatest(" ~ segment ~ "n_segments, 1) * " ~ size ~ " * (" ~ size ~ " - 1))" %}
{% set splits = "ln(pow(2, " ~ size ~ " - 1) - 1)" %}
{% set choices = "lgamma(" ~ n_items ~ " + 1) - lgamma(" ~ size ~ " + 1) - lgamma(" ~ n_items ~ " - " ~ size ~ " + 1)" %}
{{ layers }} + {{ splits }} + {{ choices }}
{%- endmacro %}

{# The logarithm of the chance that a normal variable is above `z`, by Börjesson and Sundberg's
   formula. That chance is right to 0.3%, and is taken for 1 unless z is positive. #}
{% macro log_tail(z) -%}
CASE
    WHEN {{ z }} > 0 THEN -pow({{ z }}, 2) / 2 - ln(sqrt(2 * pi()) * (0.661 * {{ z }} + 0.339 * sqrt(pow({{ z }}, 2) + 5.51)))
    ELSE 0
END
{%- endmacro %}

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
   redundant rule can be, so asking that first spares most rules the interval. The textbook's test
   alone needs this, as the other makes each item earn its place. #}
{% macro is_clear() -%}
CASE WHEN NOT is_textbook THEN true WHEN is_redundant THEN false ELSE confidence_low > best_general_confidence END
{%- endmacro %}

{# A measured and tested rule is reliable if neither a simpler rule nor chance explains it. #}
{% macro is_reliable() -%}
{{ is_clear() }} AND is_significant
{%- endmacro %}

{# In: rows with these columns of a rule, and the same with `earlier_`. Any but the first three may be NULL.
     count, antecedent_count and confidence;
     `repeats` and `antecedent_repeats`, from the evidence on its itemset and on its antecedent;
     `n_elsewhere`, the baskets without its antecedent, and `count_elsewhere`, those with its consequent;
     `size_lift`, how many times as often as there the sizes of its baskets would give it the consequent.
   Out: the same rows, with `z` for the difference in confidence where `is_testable` holds, and
   `z_of_confidence` for the whole of it, whatever the consequent did.

   It compares two proportions, pooled, with Yates's correction. If the consequent has twice as many
   chances as before, because baskets are larger or it sells better everywhere, then only the
   difference beyond that counts. The variance grows with the customers who come again. #}
{% macro with_shift_z(rows, is_testable) -%}
SELECT
    *,
    {% for name, difference, variance in (
        ("z", "unexplained", "grown_variance"), ("z_of_confidence", "(confidence - earlier_confidence)", "pooled * spread")
    ) %}
    CASE WHEN {{ is_testable }} AND confidence IS NOT NULL AND earlier_confidence IS NOT NULL THEN
        sign({{ difference }}) * greatest(abs({{ difference }}) - spread / 2, 0)
        / nullif(sqrt({{ variance }} * (1 - pooled) * clustering), 0)
    END AS {{ name }},
    {% endfor %}
FROM (
    SELECT
        *,
        1::DOUBLE / nullif(antecedent_count, 0) + 1::DOUBLE / nullif(earlier_antecedent_count, 0) AS spread,
        (count + earlier_count)::DOUBLE / nullif(antecedent_count + earlier_antecedent_count, 0) AS pooled,
        {# A growth that rests on few baskets is believed only in part. #}
        1 - 20 / (20e0 + count_elsewhere + earlier_count_elsewhere) AS belief,
        coalesce(pow({{ chances("") }} / {{ chances("earlier_") }}, belief), 1) AS growth,
        1 - pow(1 - earlier_confidence, growth) AS grown_confidence,
        greatest(confidence - greatest(earlier_confidence, grown_confidence), 0)
            + least(confidence - least(earlier_confidence, grown_confidence), 0) AS unexplained,
        {# Growth magnifies the luck in the earlier confidence too, as if it had fewer baskets. #}
        earlier_antecedent_count / CASE
            WHEN unexplained > 0 AND growth > 1 THEN greatest(growth * pow(1 - earlier_confidence, growth - 1), 1) ELSE 1
        END AS n_effective,
        (count + earlier_count) / nullif(antecedent_count * n_effective, 0) AS grown_variance,
        (1 - pooled) * greatest(repeats, earlier_repeats, 1)
            + pooled * greatest(repeats, earlier_repeats, antecedent_repeats, earlier_antecedent_repeats, 1) AS clustering
    FROM {{ rows }}
)
{%- endmacro %}

{# How many times the consequent would be picked for a basket of the antecedent by chance, in the run
   on one side. Sizes are allowed for only if both runs know them. #}
{% macro chances(side) -%}
{% set share_elsewhere = "(" ~ side ~ "count_elsewhere + 0.5) / (" ~ side ~ "n_elsewhere + 1)" %}
{% set for_size = "CASE WHEN size_lift * earlier_size_lift IS NULL THEN 1 ELSE " ~ side ~ "size_lift END" %}
(-ln(1 - least({{ share_elsewhere }} * {{ for_size }}, 0.999)))
{%- endmacro %}

{# Whether `z` is significant, in either direction, as one of `n_tests`. #}
{% macro is_shift(z, n_tests) -%}
2 * {{ n_tests }} * exp({{ log_tail("abs(" ~ z ~ ")") }}) <= {{ error_rate }}
{%- endmacro %}
