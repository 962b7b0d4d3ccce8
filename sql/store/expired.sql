{# In: how many runs to $keep, and a $job or NULL for all. Out: the runs to delete.
   Good runs and the others are counted apart, so that failures never push out results. The newest
   row stays, so that no id is ever used twice, and so does the run that it repeats. #}
{% import "store/macros/runs.sql" as runs %}
WITH places AS (
    SELECT run_id, place FROM ({{ runs.places(schema ~ ".") }})
    UNION ALL
    SELECT run_id, row_number() OVER (PARTITION BY job COLLATE "binary", kind ORDER BY run_id DESC)
    FROM {{ schema }}.runs
    WHERE NOT {{ runs.is_good() }}
)
SELECT run_id
FROM {{ schema }}.runs
JOIN places USING (run_id)
WHERE place > $keep
    AND job COLLATE "binary" = coalesce($job, job)
    AND run_id < (SELECT max(run_id) FROM {{ schema }}.runs)
    AND run_id IS DISTINCT FROM (SELECT same_as FROM {{ schema }}.runs ORDER BY run_id DESC LIMIT 1)
ORDER BY run_id ASC
