{# A row for each job that has mined twice or more: its latest run, and the one before it. #}
{% import "store/macros/runs.sql" as runs %}
SELECT
    max(CASE place WHEN 1 THEN run_id END) AS run_id,
    max(CASE place WHEN 2 THEN run_id END) AS earlier_run_id
FROM ({{ runs.places("") }})
WHERE kind = 'mine' AND place <= 2
GROUP BY job COLLATE "binary"
HAVING count(*) = 2
