{# The itemsets of each job's latest run. #}
SELECT * FROM itemset_history WHERE run_id IN (SELECT run_id FROM latest_runs)
