{# A row for each subgroup of each kept run. For a class, `mean` is its share of the subgroup. #}
SELECT
    job,
    run_id,
    rank,
    description,
    count,
    tp,
    fp,
    quality,
    p_value,
    CAST(count AS DOUBLE) / total_count AS support,
    mean,
    CASE WHEN tp IS NOT NULL THEN mean / total_mean END AS lift,
    score,
    unexpectedness,
    target,
    positive,
    quality_function,
    g,
    total_count,
    total_positives,
    total_mean,
    sql
FROM stored_subgroups
JOIN subgroup_searches USING (run_id)
