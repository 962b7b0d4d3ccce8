{# The items of each job's latest run. #}
{% import "store/macros/runs.sql" as runs %}
SELECT * FROM item_history WHERE {{ runs.is_latest() }}
