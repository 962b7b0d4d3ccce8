{# In: $run_id, and the `scope`, `most` and `pool` of `best.picks`. Out: its picks from that run. #}
{% import "store/macros/best.sql" as best %}
{{ best.picks(schema ~ ".", "WHERE run_id = $run_id", scope, most, pool) }}
