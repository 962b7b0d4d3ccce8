{# In: $run_id. Out: its segments, with what the measures need of them. #}
{% import "store/views/measures.sql" as measures %}
SELECT * FROM {{ measures.segments(schema ~ ".") }} WHERE run_id = $run_id ORDER BY segment_id ASC
