{# In: a $run_id. Out: if that is its job's latest, the job's failures since it last ran well, in order.
   A backfill that failed takes nothing from the run. #}
WITH attempts AS (
    SELECT later.*
    FROM {{ schema }}.latest_runs AS shown
    JOIN {{ schema }}.runs AS later
        ON later.job COLLATE "binary" = shown.job AND later.kind = shown.kind
    WHERE shown.run_id = $run_id AND NOT coalesce(later.as_of < shown.as_of, false)
)
SELECT started_at
FROM attempts
WHERE run_id > (SELECT max(run_id) FROM attempts WHERE status <> 'failed')
ORDER BY run_id ASC
