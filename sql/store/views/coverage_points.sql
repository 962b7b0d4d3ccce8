{# The points of a coverage plot, for every kept run with classes: false against true positives.
   A model gives a path for each class, from position 0 at the origin, with the rows that its rules
   have covered so far. A subgroup is a point by itself, and its position is its rank. #}
{% import "store/macros/runs.sql" as runs %}
WITH totals AS (
    SELECT
        *,
        sum(first_count) OVER (PARTITION BY run_id, position) - first_count AS others,
        sum(total_count) OVER (PARTITION BY run_id, position) - total_count AS negatives
    FROM model_classes
),
points AS (
    SELECT
        job,
        run_id,
        'learn' AS kind,
        class,
        position,
        sum(first_count) OVER so_far AS tp,
        sum(others) OVER so_far AS fp,
        total_count AS positives,
        negatives
    FROM totals
    WINDOW so_far AS (PARTITION BY run_id, class COLLATE "binary" ORDER BY position ASC)
    UNION ALL
    SELECT job, run_id, 'learn', class, 0, 0, 0, total_count, negatives FROM totals WHERE position = 1
    UNION ALL
    SELECT job, run_id, 'subgroups', positive, rank, tp, fp, total_positives, total_count - total_positives
    FROM subgroup_history
    WHERE tp IS NOT NULL
)
SELECT
    job,
    run_id,
    {{ runs.is_latest() }} AS is_latest,
    kind,
    class,
    position,
    CAST(tp AS BIGINT) AS tp,
    CAST(fp AS BIGINT) AS fp,
    positives,
    CAST(negatives AS BIGINT) AS negatives
FROM points
