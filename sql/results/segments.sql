{# In: $run_id. Out: a row for each of its segments, with what the test of significance needs. #}
{% import "store/macros/significance.sql" as significance %}
SELECT *
FROM {{ significance.segments(schema ~ ".") }}
WHERE run_id = $run_id
ORDER BY segment_id ASC
