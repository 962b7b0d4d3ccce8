{# The rules of the model of each job's latest run. #}
SELECT * FROM model_rule_history WHERE run_id IN (SELECT run_id FROM latest_runs)
