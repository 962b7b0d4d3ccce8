{# In: a $job and a $kind. Out: its good runs, the latest first. #}
{% set prefix = schema ~ "." %}
FROM ({% include "store/views/run_places.sql" %})
WHERE job COLLATE "binary" = $job AND kind = $kind
ORDER BY place ASC
