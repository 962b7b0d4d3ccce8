{# The itemsets of each job's latest run. #}
{% import "store/macros/runs.sql" as runs %}
SELECT * FROM itemset_history WHERE {{ runs.is_latest() }}
