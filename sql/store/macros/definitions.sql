{% from "store/macros/barred_items.sql" import barred_items %}
{% import "store/macros/runs.sql" as runs %}

{# The tables with a `run_id` that `definitions` reads. It also reads `stored_items`. #}
{% set tables_of_definitions = ["runs", "item_counts", "left_out", "stored_ancestors", "stored_context_items"] %}

{# Out: a row for each run, with what its settings did to the items and the baskets. #}
{% macro definitions(prefix, among) -%}
{% set chosen_runs = runs.rows(prefix, "runs", among) %}
WITH
    barred AS ({{ barred_items(prefix, among) }}),
    {# The items that each run sold. One that did not count its items may have had any. #}
    spellings AS (
        SELECT run_id, item FROM {{ prefix }}item_counts {{ among }}
        UNION ALL
        SELECT run_id, item FROM {{ chosen_runs }} CROSS JOIN {{ prefix }}stored_items WHERE fingerprint IS NULL
    ),
    {# The stored items that differ only in case from one that the run sold. #}
    respelt AS (
        SELECT run_id, list(DISTINCT item_id) AS respelt_ids
        FROM (
            FROM spellings
            WHERE EXISTS (FROM {{ chosen_runs }} WHERE {{ runs.has_setting("ignore_case") }})
        ) AS sold
        JOIN {{ prefix }}stored_items AS known ON lower(known.item) COLLATE "binary" = lower(sold.item)
        WHERE known.item COLLATE "binary" != sold.item
        GROUP BY run_id
    ),
    {# The stored items that were groups in the run's hierarchy. #}
    grouped AS (
        SELECT run_id, list(item_id) AS group_ids
        FROM (SELECT DISTINCT run_id, ancestor COLLATE "binary" AS item FROM {{ prefix }}stored_ancestors {{ among }})
        JOIN {{ prefix }}stored_items USING (item)
        GROUP BY run_id
    ),
    of_context AS (
        SELECT run_id, list(item_id) AS context_ids
        FROM (SELECT run_id, item COLLATE "binary" AS item FROM {{ prefix }}stored_context_items {{ among }})
        JOIN {{ prefix }}stored_items USING (item)
        GROUP BY run_id
    ),
    touched AS (
        SELECT
            run_id,
            {{ baskets_touched_by("'returns', 'not_positive'") }} AS n_netted,
            {{ baskets_touched_by("'too_large'") }} AS n_oversized,
            {{ baskets_touched_by("'excluded', 'not_included'") }} AS n_barred
        FROM {{ prefix }}left_out {{ among }}
        GROUP BY run_id
    )
FROM (SELECT run_id, job, as_of, window_start, n_rules, settings FROM {{ prefix }}runs {{ among }})
LEFT JOIN barred USING (run_id)
LEFT JOIN respelt USING (run_id)
LEFT JOIN grouped USING (run_id)
LEFT JOIN of_context USING (run_id)
LEFT JOIN touched USING (run_id)
{%- endmacro %}

{# The baskets that were left out or changed for some `reasons`, summed over rows of `left_out`. #}
{% macro baskets_touched_by(reasons) -%}
sum(n_baskets + n_changed_baskets) FILTER (WHERE reason IN ({{ reasons }}))
{%- endmacro %}
