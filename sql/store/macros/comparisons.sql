{# Compares the rules of two runs. As in causes.sql, a column about one of them has a `side` before
   its name: "" for the later run, and "earlier_" for the other. #}
{% from "store/macros/definitions.sql" import definitions %}
{% from "store/macros/keep_limit.sql" import keep_limit %}
{% import "store/macros/causes.sql" as causes %}
{% import "store/macros/completeness.sql" as completeness %}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/names.sql" as names %}
{% import "store/macros/runs.sql" as runs %}
{% import "store/macros/significance.sql" as significance %}

{% set sides = ["", "earlier_"] %}
{% set other_side = {"": "earlier_", "earlier_": ""} %}
{# The column that says whether the run on each side has the rule. #}
{% set has_rule = {"": "is_present", "earlier_": "was_present"} %}

{# In: `pairs`, a query for run_id and earlier_run_id, all of which `among` admits.
   Out: a row for each pair and rule that is new, dropped, or, `with_kept`, kept with another confidence.
   What a change of settings can explain has that `setting`, and is no shift.

   Only the rules that are left at the end get names. Joins that always find a row are LEFT, so that
   the planner keeps their order. #}
{% macro compared_rules(prefix, pairs, among, with_kept=true) -%}
{% set itemset_rows = runs.rows(prefix, "stored_itemsets", among) %}
{# Where all runs are admitted, a reader's choice of two must reach each scan. #}
{% set if_chosen = "MATERIALIZED" if among else "NOT MATERIALIZED" %}
WITH
    {# Every count that a run has. One that lacks a rule may still have its counts, among its
       itemsets or its recounts. #}
    known AS {{ if_chosen }} (
        SELECT run_id, itemset_id, {{ key(names.of(prefix, "item_ids")) }} AS key, count
        FROM {{ itemset_rows }}
        LEFT JOIN {{ prefix }}segments USING (run_id, segment_id)
        UNION ALL
        SELECT run_id, NULL, {{ key("items") }}, count FROM {{ prefix }}stored_recounts {{ among }}
    ),
    {# Every rule, with the keys of its two sides. #}
    keyed AS {{ if_chosen }} (
        SELECT rule.run_id, rule.itemset_id, antecedent_id, consequent_id, one.key AS left_side, other.key AS right_side
        FROM {{ runs.rows(prefix, "stored_rules", among) }} AS rule
        LEFT JOIN known AS one ON one.run_id = rule.run_id AND one.itemset_id = antecedent_id
        LEFT JOIN known AS other ON other.run_id = rule.run_id AND other.itemset_id = consequent_id
    ),
    definitions AS MATERIALIZED ({{ definitions(prefix, among) }}),
    {# Two runs are apart if they share no day. Only then can a shift be tested. #}
    pairs AS NOT MATERIALIZED (
        SELECT
            run.job,
            pair.*,
            earlier.as_of < run.window_start OR run.as_of < earlier.window_start AS is_apart,
            run.n_rules + earlier.n_rules AS n_tests,
            {{ causes.differing_settings() }}
        FROM ({{ pairs }}) AS pair
        JOIN definitions AS run ON run.run_id = pair.run_id
        JOIN definitions AS earlier ON earlier.run_id = pair.earlier_run_id
    ),
    {# A rule of both runs comes from the later, and only if it can be tested. #}
    either AS (
        {{ rules_with_twins(prefix, itemset_rows, side="") }}
        WHERE twin.run_id IS NULL{{ " OR is_apart" if with_kept }}
        UNION ALL BY NAME
        {{ rules_with_twins(prefix, itemset_rows, side="earlier_") }}
        WHERE twin.run_id IS NULL
    ),
    measured AS (
        SELECT
            either.*,
            {{ measures_in_run(side="", count="whole.count") }},
            {{ earlier_bound() }} AS earlier_bound,
            {{ measures_in_run(side="earlier_", count="coalesce(earlier_whole.count, earlier_bound)") }}
        FROM (
            SELECT *, {{ key("items") }} AS whole
            FROM (SELECT *, {{ names.of(prefix, "item_ids") }} AS items FROM either)
        ) AS either
        {{ join_counts(prefix, among, side="") }}
        {{ join_counts(prefix, among, side="earlier_") }}
    ),
    {# `gap` is the number of baskets that a setting would have to account for. #}
    explained AS (
        SELECT
            *,
            coalesce(CASE
                WHEN is_present AND was_present
                    THEN abs(confidence - earlier_confidence) * least(antecedent_count, earlier_antecedent_count)
                ELSE abs(count - earlier_count)
            END, 0) AS gap,
            {{ causes.cause_for_rule("items", "item_ids", "gap") }} AS cause
        FROM measured
    ),
    tested AS ({{ significance.with_shift_z("explained", is_testable="is_apart AND cause IS NULL") }})
SELECT
    job,
    run_id,
    earlier_run_id,
    segment,
    {{ names.rule_columns(prefix) }},
    CASE WHEN NOT was_present THEN 'new' WHEN NOT is_present THEN 'dropped' ELSE 'kept' END AS change,
    CASE
        {% for side in sides %}
        WHEN NOT {{ has_rule[side] }} THEN {{ threshold_missed(side) }}
        {% endfor %}
    END AS crossed,
    CASE WHEN {{ significance.is_shift("z", "n_tests") }} THEN
        CASE WHEN z > 0 THEN 'rose' ELSE 'fell' END
    END AS shift,
    z,
    {# A setting that keeps a rule's baskets out says nothing of how many there were. #}
    {% for side in sides %}
    {% for name in ("count", "antecedent_count", "support", "confidence", "lift") %}
    CASE
        {% if side and name != "antecedent_count" %}
        WHEN earlier_bound IS NOT NULL THEN NULL
        {% endif %}
        WHEN cause IS NULL OR tested.{{ side }}count IS DISTINCT FROM 0 THEN tested.{{ side }}{{ name }}
    END AS {{ side }}{{ name }},
    {% endfor %}
    {% endfor %}
    items,
    CASE
        WHEN cause IS NOT NULL THEN cause
        {% for side in sides %}
        WHEN NOT {{ has_rule[side] }} THEN {{ stricter_setting(side) }}
        {% endfor %}
    END AS setting,
    CASE
        WHEN shift IS NOT NULL THEN 'rule'
        {# The consequent's own sales must account for half of the move, or it may be the baskets' sizes. #}
        WHEN {{ significance.is_shift("z_of_confidence", "n_tests") }}
            AND {{ growth("consequent_support") }} / nullif({{ growth("confidence") }}, 0) >= 0.5 THEN 'consequent'
    END AS moved_by,
    tested.consequent_support,
    tested.earlier_consequent_support,
    {# Whether it is significant in a run that has it. The textbook's test would take too long. #}
    (is_present AND tested.holds) OR (was_present AND earlier_holds) AS holds
FROM tested
{{ keep_limit() }}
WHERE change != 'kept' OR moved_by IS NOT NULL
{%- endmacro %}

{% macro growth(share) -%}
ln((tested.{{ share }} + 1e-9) / (tested.earlier_{{ share }} + 1e-9))
{%- endmacro %}

{# One number for a segment and its items' values. Ids would not do, since an item whose label has
   changed has two. #}
{% macro key(items) -%}
md5_number(coalesce('=' || segment, '') || chr(0) || list_aggregate({{ items }}, 'string_agg', chr(0)))
{%- endmacro %}

{# Of the stage `either`. Out: a row for each pair and rule of the run on this side, with its items'
   ids. The same rule in the other run is its `twin`. #}
{% macro rules_with_twins(prefix, itemset_rows, side) -%}
SELECT
    pairs.*,
    keyed.* EXCLUDE (run_id),
    true AS {{ has_rule[side] }},
    twin.run_id IS NOT NULL AS {{ has_rule[other_side[side]] }},
    part.segment, item_ids, antecedent_ids, consequent_ids
FROM keyed
JOIN pairs ON pairs.{{ side }}run_id = keyed.run_id
LEFT JOIN keyed AS twin ON twin.run_id = pairs.{{ other_side[side] }}run_id
    AND twin.left_side = keyed.left_side AND twin.right_side = keyed.right_side
LEFT JOIN {{ itemset_rows }} AS whole ON whole.run_id = keyed.run_id AND whole.itemset_id = keyed.itemset_id
LEFT JOIN {{ prefix }}segments AS part ON part.run_id = whole.run_id AND part.segment_id = whole.segment_id
{% for name in ("antecedent", "consequent") %}
LEFT JOIN (SELECT run_id, itemset_id, item_ids AS {{ name }}_ids FROM {{ itemset_rows }}) AS {{ name }}
    ON {{ name }}.run_id = keyed.run_id AND {{ name }}.itemset_id = keyed.{{ name }}_id
{% endfor %}
{%- endmacro %}

{# Of the stage `measured`: joins the run on this side, its segment, its three counts of a rule,
   and any evidence on those. #}
{% macro join_counts(prefix, among, side) -%}
LEFT JOIN {{ prefix }}runs AS {{ side }}run ON {{ side }}run.run_id = either.{{ side }}run_id
LEFT JOIN {{ significance.segments(prefix) }} AS {{ side }}part ON {{ side }}part.run_id = either.{{ side }}run_id
    AND {{ side }}part.segment COLLATE "binary" IS NOT DISTINCT FROM either.segment
{% for name in ("whole", "left_side", "right_side") %}
LEFT JOIN known AS {{ side }}{{ name }}
    ON {{ side }}{{ name }}.run_id = either.{{ side }}run_id AND {{ side }}{{ name }}.key = either.{{ name }}
{% endfor %}
{% for name in ("whole", "left_side") %}
LEFT JOIN {{ runs.rows(prefix, "stored_evidence", among) }} AS {{ side }}{{ name }}_evidence
    ON {{ side }}{{ name }}_evidence.run_id = either.{{ side }}run_id
    AND {{ side }}{{ name }}_evidence.itemset_id = {{ side }}{{ name }}.itemset_id
{% endfor %}
LEFT JOIN {{ runs.rows(prefix, "stored_verdicts", among) }} AS {{ side }}verdict
    ON {{ side }}verdict.run_id = either.{{ side }}run_id AND {{ side }}verdict.itemset_id = {{ side }}whole.itemset_id
    AND {{ side }}verdict.consequent_id = {{ side }}right_side.itemset_id
{%- endmacro %}

{# Of the stage `measured`: the most baskets that a new rule can have had in the earlier run, where it
   was too rare to count. A rise from even that many can be tested. #}
{% macro earlier_bound() -%}
{% set most = "least(earlier_part.min_count - 1, earlier_right_side.count)" %}
CASE
    WHEN is_apart AND earlier_whole.count IS NULL AND {{ completeness.has_all_itemsets("earlier_run.settings") }}
        AND coalesce(len(either.items) <= CAST(earlier_run.settings ->> 'max_size' AS BIGINT), true)
        AND {{ most }} * left_side.count < whole.count * earlier_left_side.count
    THEN {{ most }}
END
{%- endmacro %}

{# Of the stage `measured`: the columns that follow from `join_counts`. #}
{% macro measures_in_run(side, count) -%}
{% set antecedent_count = side ~ "left_side.count" %}
{% set consequent_count = side ~ "right_side.count" %}
{% set n_baskets = side ~ "part.n_baskets" %}
{{ count }} AS {{ side }}count,
{{ antecedent_count }} AS {{ side }}antecedent_count,
{{ measures.support(count, n_baskets) }} AS {{ side }}support,
{{ measures.support(consequent_count, n_baskets) }} AS {{ side }}consequent_support,
{{ measures.confidence(count, antecedent_count) }} AS {{ side }}confidence,
{{ measures.lift(count, antecedent_count, consequent_count, n_baskets) }} AS {{ side }}lift,
{# The textbook's test of a shift takes none of these into account. #}
{% set adjusts = "NOT " ~ significance.is_textbook("run.settings") %}
CASE WHEN {{ adjusts }} THEN {{ side }}whole_evidence.repeats END AS {{ side }}repeats,
CASE WHEN {{ adjusts }} THEN {{ side }}left_side_evidence.repeats END AS {{ side }}antecedent_repeats,
CASE WHEN {{ adjusts }} THEN {{ consequent_count }} - {{ count }} END AS {{ side }}count_elsewhere,
{{ n_baskets }} - {{ antecedent_count }} AS {{ side }}n_elsewhere,
CASE WHEN {{ adjusts }} AND len(either.items) = 2 THEN
    {% set expected = side ~ "verdict.expected_count" %}
    nullif({{ measures.over(
        expected ~ " * (" ~ n_baskets ~ " - " ~ antecedent_count ~ ")",
        antecedent_count ~ " * greatest(" ~ consequent_count ~ " - " ~ expected ~ ", 0)"
    ) }}, 0)
END AS {{ side }}size_lift,
CASE
    WHEN {{ side }}verdict.z > 0 THEN {{ significance.would_pass(side ~ "verdict.z", "len(either.items)", side ~ "part.") }}
    WHEN NOT {{ significance.is_textbook(side ~ "run.settings") }} THEN false
END AS {{ side }}holds,
{{ side }}part.min_count AS {{ side }}min_count,
{{ side }}run.settings AS {{ side }}settings
{%- endmacro %}

{# The threshold that a rule missed in the run on this side, which lacks it; or else 'other'. #}
{% macro threshold_missed(side) -%}
CASE
    WHEN cause IS NOT NULL THEN 'other'
    WHEN {{ is_too_long(side) }} THEN 'other'
    WHEN coalesce({{ side }}count < {{ side }}min_count, {{ completeness.has_all_itemsets(side ~ "settings") }}) THEN 'support'
    WHEN {{ side }}confidence < {{ least_allowed(side, "confidence") }} THEN 'confidence'
    WHEN {{ side }}lift < {{ least_allowed(side, "lift") }} THEN 'lift'
    ELSE 'other'
END
{%- endmacro %}

{# The setting for which the run on this side lacks a rule, or NULL if the data are the cause.
   A threshold is the cause if the rule would have missed it in the run that has the rule, too. #}
{% macro stricter_setting(side) -%}
{% set other = other_side[side] %}
CASE
    WHEN {{ is_too_long(side) }} THEN 'max_size'
    WHEN crossed = 'other' THEN steered_by
    WHEN crossed = 'support' AND tested.{{ other }}count < {{ side }}min_count THEN support_setting
    {% for measure in ("confidence", "lift") %}
    WHEN crossed = '{{ measure }}' AND tested.{{ other }}{{ measure }} < {{ least_allowed(side, measure) }}
        THEN 'min_{{ measure }}'
    {% endfor %}
END
{%- endmacro %}

{% macro is_too_long(side) -%}
len(items) > CAST({{ side }}settings ->> 'max_size' AS BIGINT)
{%- endmacro %}

{% macro least_allowed(side, measure) -%}
CAST({{ side }}settings ->> 'min_{{ measure }}' AS DOUBLE)
{%- endmacro %}
