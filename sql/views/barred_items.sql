{# In: `among`, a WHERE clause that admits some runs.
   Out: for those with --include or --exclude, the item_ids that these keep out, by value or label. #}
{% macro matches(text) -%}
(CASE WHEN ignores_case THEN lower({{ text }}) ELSE {{ text }} END COLLATE "binary") LIKE pattern ESCAPE '\'
{%- endmacro %}
WITH
    choices AS (
        SELECT
            list(run_id) AS run_ids,
            CAST(settings -> 'include' AS VARCHAR[]) AS included,
            CAST(settings -> 'exclude' AS VARCHAR[]) AS excluded,
            list_contains(json_keys(settings), 'ignore_case') AS ignores_case
        FROM (SELECT run_id, CAST(settings AS JSON) AS settings FROM runs {{ among }})
        GROUP BY ALL
    ),
    patterns AS (
        SELECT
            run_ids, ignores_case, is_kept,
            replace(regexp_replace(CASE WHEN ignores_case THEN lower(name) ELSE name END, '[%_\\]', '\\\0', 'g'), '*', '%') AS pattern
        FROM (
            SELECT run_ids, ignores_case, true AS is_kept, unnest(included) AS name FROM choices
            UNION ALL
            SELECT run_ids, ignores_case, false, unnest(excluded) FROM choices
        )
    )
SELECT unnest(run_ids) AS run_id, list(item_id) AS item_ids
FROM (
    SELECT run_ids, item_id
    FROM (SELECT *, {{ matches("item") }} OR {{ matches("label") }} AS is_named FROM patterns CROSS JOIN stored_items)
    GROUP BY run_ids, item_id
    HAVING bool_or(is_named AND NOT is_kept) OR NOT bool_or(CASE WHEN is_kept THEN is_named END)
)
GROUP BY run_ids
