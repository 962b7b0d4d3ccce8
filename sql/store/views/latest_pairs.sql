{# Each job's latest mining run, and the one before it. #}
{% set prefix = "" %}
SELECT max(CASE place WHEN 1 THEN run_id END) AS run_id, max(CASE place WHEN 2 THEN run_id END) AS earlier_run_id
FROM ({% include "store/views/run_places.sql" %})
WHERE kind = 'mine' AND place <= 2
GROUP BY job COLLATE "binary"
HAVING count(*) = 2
