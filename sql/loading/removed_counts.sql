{# In: removed lines. Out: how many each holder has lost to each other. #}
SELECT holder, replaced_by, count(*) AS n_rows, count(*) FILTER (WHERE NOT is_earlier) AS n_latest_rows
FROM {{ removed }}
GROUP BY holder, replaced_by
