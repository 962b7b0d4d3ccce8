{# A row for each job and kind: the run that is current. #}
{% import "store/macros/runs.sql" as runs %}
SELECT *
FROM runs
WHERE run_id IN (SELECT run_id FROM ({{ runs.places("") }}) WHERE place = 1)
