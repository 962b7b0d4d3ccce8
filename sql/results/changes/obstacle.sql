{# In: $run_id and $earlier_run_id. Out: one row, with the `setting` that can explain any difference
   between their rules, whatever the items and however large it is; or NULL. #}
{% from "store/macros/definitions.sql" import definitions, tables_of_definitions %}
{% import "store/macros/causes.sql" as causes %}
WITH
    {% for table in tables_of_definitions %}
    few_{{ table }} AS (FROM {{ schema }}.{{ table }} WHERE run_id IN ($run_id, $earlier_run_id)),
    {% endfor %}
    {# No item is asked about. #}
    few_stored_items AS (FROM {{ schema }}.stored_items WHERE false),
    definitions AS MATERIALIZED ({{ definitions("few_", among="") }})
SELECT {{ causes.cause_for_rule(items="[]", ids="[]", gap="NULL") }} AS setting
FROM (
    SELECT {{ causes.differing_settings() }}
    FROM definitions AS run, definitions AS earlier
    WHERE run.run_id = $run_id AND earlier.run_id = $earlier_run_id
)
