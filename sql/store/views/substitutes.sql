{# What is bought in place of each item, by each job's latest run of `substitutes`. #}
{% import "store/macros/runs.sql" as runs %}
SELECT * FROM substitute_history WHERE {{ runs.is_latest() }}
