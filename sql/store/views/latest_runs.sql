{# The run that is current for each job and kind. #}
{% set prefix = "" %}
SELECT *
FROM runs
WHERE run_id IN (SELECT run_id FROM ({% include "store/views/run_places.sql" %}) WHERE place = 1)
