{# In: $run_id and $earlier_run_id. Out: the setting that can explain any difference between their
   rules, whatever the items and however large it is; or NULL. #}
{% import "store/views/causes.sql" as causes %}
{% set among = "" %}
WITH
    {% for table in ("runs", "item_counts", "left_out", "stored_ancestors") %}
    {{ table }} AS (FROM {{ schema }}.{{ table }} WHERE run_id IN ($run_id, $earlier_run_id)),
    {% endfor %}
    stored_items AS (FROM {{ schema }}.stored_items WHERE false),
    definitions AS MATERIALIZED ({% include "store/views/definitions.sql" %})
SELECT coalesce(divided_by, {{ causes.cause("[]", "[]", "NULL", ["", "earlier_"]) }}) AS setting
FROM (
    SELECT {{ causes.differences() }}
    FROM definitions AS run, definitions AS earlier
    WHERE run.run_id = $run_id AND earlier.run_id = $earlier_run_id
)
