{# The subgroups of each job's latest run. #}
{% import "store/macros/runs.sql" as runs %}
SELECT * FROM subgroup_history WHERE {{ runs.is_latest() }}
