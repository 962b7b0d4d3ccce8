{# How each job's latest rules differ from those of its run before. #}
{% set pairs = "FROM latest_pairs" %}
{% set among = "WHERE run_id IN (SELECT unnest([run_id, earlier_run_id]) FROM latest_pairs)" %}
{% include "store/views/compared_rules.sql" %}
