{# What goes with each item, by each job's latest run of `offers`. #}
{% import "store/macros/runs.sql" as runs %}
SELECT * FROM offer_history WHERE {{ runs.is_latest() }}
