{# The subgroups of each job's latest run. #}
SELECT * FROM subgroup_history WHERE run_id IN (SELECT run_id FROM latest_runs)
