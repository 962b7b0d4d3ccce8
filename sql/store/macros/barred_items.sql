{% import "lines/stars.sql" as stars %}
{% import "store/macros/runs.sql" as runs %}

{# Out: a row for each run with --include or --exclude, with the ids of the items that each of the
   two keeps out, by value or by label. An item has an id for each label that it has had. #}
{% macro barred_items(prefix, among) -%}
WITH
    {# A job's runs mostly have the same settings, which are then matched only once. #}
    choices AS (
        SELECT
            list(run_id) AS run_ids,
            CAST(settings -> 'include' AS VARCHAR[]) AS included,
            CAST(settings -> 'exclude' AS VARCHAR[]) AS excluded,
            {{ runs.has_setting("ignore_case") }} AS ignores_case,
            {{ runs.has_setting("label") }} AS has_labels
        FROM (SELECT run_id, CAST(settings AS JSON) AS settings FROM {{ prefix }}runs {{ among }})
        GROUP BY ALL
    ),
    {# A row for each name that was given. `is_kept` says that --include gave it. #}
    patterns AS (
        SELECT
            run_ids, ignores_case, has_labels, is_kept,
            {{ stars.pattern("CASE WHEN ignores_case THEN lower(name) ELSE name END") }} AS pattern
        FROM (
            SELECT run_ids, ignores_case, has_labels, true AS is_kept, nfc_normalize(unnest(included)) AS name FROM choices
            UNION ALL
            SELECT run_ids, ignores_case, has_labels, false, nfc_normalize(unnest(excluded)) FROM choices
        )
    ),
    matched AS (
        SELECT
            *,
            {{ matches("item") }}
                OR has_labels AND ({{ matches("label") }} OR {{ matches("label || ' (' || item || ')'") }}) AS is_named
        FROM patterns
        CROSS JOIN {{ prefix }}stored_items
    ),
    {# All the ids of an item share its verdict. `is_included` is NULL without --include. #}
    judged AS (
        SELECT
            run_ids,
            unnest(list(DISTINCT item_id)) AS item_id,
            bool_or(is_named AND NOT is_kept) AS is_excluded,
            bool_or(CASE WHEN is_kept THEN is_named END) AS is_included
        FROM matched
        GROUP BY run_ids, item COLLATE "binary"
    )
SELECT
    unnest(run_ids) AS run_id,
    list(item_id) FILTER (WHERE is_excluded) AS excluded_ids,
    list(item_id) FILTER (WHERE NOT is_included) AS not_included_ids
FROM judged
GROUP BY run_ids
{%- endmacro %}

{# This reads the columns `ignores_case` and `pattern`. #}
{% macro matches(text) -%}
{% set folded = "CASE WHEN ignores_case THEN lower(nfc_normalize(" ~ text ~ ")) ELSE nfc_normalize(" ~ text ~ ") END" %}
{{ stars.fits("(" ~ folded ~ ' COLLATE "binary")', "pattern") }}
{%- endmacro %}
