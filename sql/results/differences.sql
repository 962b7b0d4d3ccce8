{# In: $run_id. Out: its rows of `segment_differences`, whether or not it is a job's latest. #}
{% from "store/macros/differences.sql" import differences %}
{{ differences(schema ~ ".", "WHERE run_id = $run_id") }}
