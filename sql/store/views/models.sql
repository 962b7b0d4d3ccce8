{# The model of each job's latest run. #}
{% import "store/macros/runs.sql" as runs %}
SELECT * FROM model_history WHERE {{ runs.is_latest() }}
