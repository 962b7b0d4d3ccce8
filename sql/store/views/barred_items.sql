{# In: `among`, a WHERE clause that admits some runs.
   Out: for those with --include or --exclude, the ids of the items that each of the two keeps out,
   by value or label. An item has an id for each label that it has had. #}
{% macro matches(text) -%}
(CASE WHEN ignores_case THEN lower(nfc_normalize({{ text }})) ELSE nfc_normalize({{ text }}) END COLLATE "binary") LIKE pattern ESCAPE '\'
{%- endmacro %}
WITH
    choices AS (
        SELECT
            list(run_id) AS run_ids,
            CAST(settings -> 'include' AS VARCHAR[]) AS included,
            CAST(settings -> 'exclude' AS VARCHAR[]) AS excluded,
            list_contains(json_keys(settings), 'ignore_case') AS ignores_case,
            list_contains(json_keys(settings), 'label') AS has_labels
        FROM (SELECT run_id, CAST(settings AS JSON) AS settings FROM runs {{ among }})
        GROUP BY ALL
    ),
    patterns AS (
        SELECT
            run_ids, ignores_case, has_labels, is_kept,
            replace(regexp_replace(CASE WHEN ignores_case THEN lower(name) ELSE name END, '[%_\\]', '\\\0', 'g'), '*', '%') AS pattern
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
        CROSS JOIN stored_items
    ),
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
