{# In: `among`, a WHERE clause that admits some runs.
   Out: a row for each, with what its settings did to the items and the baskets. #}
WITH
    barred AS ({% include "store/views/barred_items.sql" %}),
    {# A run that did not count its items may have had any. #}
    spellings AS (
        SELECT run_id, item FROM item_counts {{ among }}
        UNION ALL
        SELECT run_id, item FROM (FROM runs {{ among }}) CROSS JOIN stored_items WHERE fingerprint IS NULL
    ),
    respelt AS (
        SELECT run_id, list(DISTINCT item_id) AS respelt_ids
        FROM (
            FROM spellings
            WHERE EXISTS (FROM (FROM runs {{ among }}) WHERE list_contains(json_keys(settings), 'ignore_case'))
        ) AS sold
        JOIN stored_items AS known ON lower(known.item) COLLATE "binary" = lower(sold.item)
        WHERE known.item COLLATE "binary" != sold.item
        GROUP BY run_id
    ),
    grouped AS (
        SELECT run_id, list(item_id) AS group_ids
        FROM (SELECT DISTINCT run_id, ancestor COLLATE "binary" AS item FROM stored_ancestors {{ among }})
        JOIN stored_items USING (item)
        GROUP BY run_id
    ),
    touched AS (
        SELECT
            run_id,
            {% for name, reasons in (("netted", "'returns', 'not_positive'"), ("oversized", "'too_large'"), ("barred", "'excluded', 'not_included'")) %}
            sum(n_baskets + n_changed_baskets) FILTER (WHERE reason IN ({{ reasons }})) AS n_{{ name }}{{ "," if not loop.last }}
            {% endfor %}
        FROM left_out {{ among }}
        GROUP BY run_id
    )
FROM (SELECT run_id, job, as_of, window_start, n_rules, settings FROM runs {{ among }})
LEFT JOIN barred USING (run_id)
LEFT JOIN respelt USING (run_id)
LEFT JOIN grouped USING (run_id)
LEFT JOIN touched USING (run_id)
