{# Each good run's place in its job and kind, where 1 is the latest. A later `as_of` comes first, so
   a backfill displaces nothing. A run without a date starts a new era, which comes before the rest. #}
SELECT
    *,
    row_number() OVER (
        PARTITION BY job COLLATE "binary", kind ORDER BY era DESC, as_of DESC NULLS LAST, run_id DESC
    ) AS place
FROM (
    SELECT
        *,
        count(CASE WHEN as_of IS NULL THEN 1 END)
            OVER (PARTITION BY job COLLATE "binary", kind ORDER BY run_id ASC) AS era
    FROM {{ prefix }}runs
    WHERE status = 'succeeded'
)
