{# In: $run_id. Out: whether the run stores everything that meets its thresholds. #}
{% import "views/completeness.sql" as completeness %}
SELECT {{ completeness.is_complete() }} FROM {{ schema }}.runs WHERE run_id = $run_id
