{# In: `pairs` of run_id and earlier_run_id, and `among`, a WHERE clause that admits their runs.
   Out: a row per pair and rule that is new, dropped, or kept with a significant shift.
   What a change of settings can explain has that `setting`, and is no shift.

   A run that lacks a rule may still have its counts, among its itemsets or its recounts.
   Only the rules that are left get names. Joins that always find a row are LEFT, so that the
   planner keeps their order. #}
{% import "store/views/causes.sql" as causes %}
{% import "store/views/completeness.sql" as completeness %}
{% import "store/views/names.sql" as naming %}
{% set itemset_rows = "(FROM stored_itemsets " ~ among ~ ")" %}
{% set sides = (("", "is_present"), ("earlier_", "was_present")) %}
{% macro key(items) -%}
md5_number(coalesce('=' || segment, '') || chr(0) || list_aggregate({{ items }}, 'string_agg', chr(0)))
{%- endmacro %}
WITH
    {# Itemsets are matched by value, since an item whose label has changed has two ids. #}
    known AS NOT MATERIALIZED (
        SELECT run_id, itemset_id, {{ key(naming.of("", "item_ids")) }} AS key, count
        FROM {{ itemset_rows }}
        LEFT JOIN segments USING (run_id, segment_id)
        UNION ALL
        SELECT run_id, NULL, {{ key("items") }}, count FROM stored_recounts {{ among }}
    ),
    keyed AS NOT MATERIALIZED (
        SELECT rule.run_id, rule.itemset_id, antecedent_id, consequent_id, one.key AS left_side, other.key AS right_side
        FROM (FROM stored_rules {{ among }}) AS rule
        LEFT JOIN known AS one ON one.run_id = rule.run_id AND one.itemset_id = antecedent_id
        LEFT JOIN known AS other ON other.run_id = rule.run_id AND other.itemset_id = consequent_id
    ),
    definitions AS MATERIALIZED ({% include "store/views/definitions.sql" %}),
    pairs AS NOT MATERIALIZED (
        SELECT
            run.job,
            pair.*,
            earlier.as_of < run.window_start OR run.as_of < earlier.window_start AS is_apart,
            run.n_rules + earlier.n_rules AS n_tests,
            {{ causes.differences() }}
        FROM ({{ pairs }}) AS pair
        JOIN definitions AS run ON run.run_id = pair.run_id
        JOIN definitions AS earlier ON earlier.run_id = pair.earlier_run_id
    ),
    {# A rule of both runs comes from the later, and only if it can be tested. #}
    either AS (
        {% for side, has_it in sides %}
        {% set other_side, other_has_it = sides[1 - loop.index0] %}
        {{ "UNION ALL BY NAME" if not loop.first }}
        SELECT
            pairs.*, keyed.* EXCLUDE (run_id),
            true AS {{ has_it }}, twin.run_id IS NOT NULL AS {{ other_has_it }},
            part.segment, item_ids, antecedent_ids, consequent_ids
        FROM keyed
        JOIN pairs ON pairs.{{ side }}run_id = keyed.run_id
        LEFT JOIN keyed AS twin ON twin.run_id = pairs.{{ other_side }}run_id
            AND twin.left_side = keyed.left_side AND twin.right_side = keyed.right_side
        LEFT JOIN {{ itemset_rows }} AS whole ON whole.run_id = keyed.run_id AND whole.itemset_id = keyed.itemset_id
        LEFT JOIN segments AS part ON part.run_id = whole.run_id AND part.segment_id = whole.segment_id
        {% for name in ("antecedent", "consequent") %}
        LEFT JOIN (SELECT run_id, itemset_id, item_ids AS {{ name }}_ids FROM {{ itemset_rows }}) AS {{ name }}
            ON {{ name }}.run_id = keyed.run_id AND {{ name }}.itemset_id = keyed.{{ name }}_id
        {% endfor %}
        WHERE twin.run_id IS NULL{{ " OR is_apart" if loop.first }}
        {% endfor %}
    ),
    measured AS (
        SELECT
            either.*,
            {% for side, _ in sides %}
            {{ side }}whole.count AS {{ side }}count,
            {{ side }}left_side.count AS {{ side }}antecedent_count,
            {{ side }}whole.count::DOUBLE / nullif({{ side }}part.n_baskets, 0) AS {{ side }}support,
            {{ side }}whole.count::DOUBLE / nullif({{ side }}left_side.count, 0) AS {{ side }}confidence,
            ({{ side }}whole.count * {{ side }}part.n_baskets)::DOUBLE
                / nullif({{ side }}left_side.count * {{ side }}right_side.count, 0) AS {{ side }}lift,
            {{ side }}part.min_count AS {{ side }}min_count,
            {{ side }}run.settings AS {{ side }}settings{{ "," if not loop.last }}
            {% endfor %}
        FROM (
            SELECT *, {{ key("items") }} AS whole
            FROM (SELECT *, {{ naming.of("", "item_ids") }} AS items FROM either)
        ) AS either
        {% for side, _ in sides %}
        LEFT JOIN runs AS {{ side }}run ON {{ side }}run.run_id = either.{{ side }}run_id
        LEFT JOIN segments AS {{ side }}part ON {{ side }}part.run_id = either.{{ side }}run_id
            AND {{ side }}part.segment COLLATE "binary" IS NOT DISTINCT FROM either.segment
        {% for name in ("whole", "left_side", "right_side") %}
        LEFT JOIN known AS {{ side }}{{ name }}
            ON {{ side }}{{ name }}.run_id = either.{{ side }}run_id AND {{ side }}{{ name }}.key = either.{{ name }}
        {% endfor %}
        {% endfor %}
    ),
    explained AS (
        SELECT
            *,
            coalesce(CASE
                WHEN is_present AND was_present
                    THEN abs(confidence - earlier_confidence) * least(antecedent_count, earlier_antecedent_count)
                ELSE abs(count - earlier_count)
            END, 0) AS gap,
            coalesce(divided_by, {{ causes.cause("items", "item_ids", "gap", ["", "earlier_"]) }}) AS cause
        FROM measured
    ),
    {# Two proportions, pooled, with Yates's correction. It needs baskets that are not in both. #}
    tested AS (
        SELECT
            *,
            CASE WHEN is_apart AND cause IS NULL AND confidence IS NOT NULL AND earlier_confidence IS NOT NULL THEN
                sign(confidence - earlier_confidence)
                * greatest(abs(confidence - earlier_confidence) - spread / 2, 0)
                / nullif(sqrt(pooled * (1 - pooled) * spread), 0)
            END AS z
        FROM (
            SELECT
                *,
                1::DOUBLE / nullif(antecedent_count, 0) + 1::DOUBLE / nullif(earlier_antecedent_count, 0) AS spread,
                (count + earlier_count)::DOUBLE / nullif(antecedent_count + earlier_antecedent_count, 0) AS pooled
            FROM explained
        )
    )
SELECT
    job,
    run_id,
    earlier_run_id,
    segment,
    {{ naming.rule_id("") }} AS rule_id,
    {{ naming.rule("") }} AS rule,
    {{ naming.of("", "antecedent_ids") }} AS antecedent,
    {{ naming.of("", "consequent_ids") }} AS consequent,
    CASE WHEN NOT was_present THEN 'new' WHEN NOT is_present THEN 'dropped' ELSE 'kept' END AS change,
    CASE
        {% for side, has_it in sides %}
        WHEN NOT {{ has_it }} THEN CASE
            WHEN cause IS NOT NULL THEN 'other'
            WHEN len(items) > CAST({{ side }}settings ->> 'max_size' AS BIGINT) THEN 'other'
            WHEN coalesce({{ side }}count < {{ side }}min_count, {{ completeness.has_all_itemsets(side ~ "settings") }}) THEN 'support'
            WHEN {{ side }}confidence < CAST({{ side }}settings ->> 'min_confidence' AS DOUBLE) THEN 'confidence'
            WHEN {{ side }}lift < CAST({{ side }}settings ->> 'min_lift' AS DOUBLE) THEN 'lift'
            ELSE 'other'
        END
        {% endfor %}
    END AS crossed,
    {# Significant at 5% over all the rules of both runs. 2φ(z) / z bounds the two-sided p-value. #}
    CASE WHEN n_tests * sqrt(2 / pi()) * exp(-z * z / 2) <= 0.05 * abs(z) THEN
        CASE WHEN z > 0 THEN 'rose' ELSE 'fell' END
    END AS shift,
    z,
    {# A setting that keeps a rule's baskets out says nothing of how many there were. #}
    {% for side, _ in sides %}
    {% for name in ("count", "antecedent_count", "support", "confidence", "lift") %}
    CASE WHEN cause IS NULL OR tested.{{ side }}count IS DISTINCT FROM 0 THEN tested.{{ side }}{{ name }} END AS {{ side }}{{ name }},
    {% endfor %}
    {% endfor %}
    items,
    {# A threshold is the cause if the rule would have missed it in the run that has the rule, too. #}
    CASE
        WHEN cause IS NOT NULL THEN cause
        {% for side, has_it in sides %}
        {% set other = sides[1 - loop.index0][0] %}
        WHEN NOT {{ has_it }} THEN CASE
            WHEN len(items) > CAST({{ side }}settings ->> 'max_size' AS BIGINT) THEN 'max_size'
            WHEN crossed = 'other' THEN steered_by
            WHEN crossed = 'support' AND tested.{{ other }}count < {{ side }}min_count THEN support_setting
            {% for name in ("confidence", "lift") %}
            WHEN crossed = '{{ name }}' AND tested.{{ other }}{{ name }} < CAST({{ side }}settings ->> 'min_{{ name }}' AS DOUBLE) THEN 'min_{{ name }}'
            {% endfor %}
        END
        {% endfor %}
    END AS setting
FROM tested
{% include "store/views/keep_limit.sql" %}

WHERE change != 'kept' OR shift IS NOT NULL
