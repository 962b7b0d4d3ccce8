{# In: $run_id and its `kind`. Out: a row for each of its items in each segment. #}
{% from "recommending/scoring/run_items.sql" import stored %}
{{ stored(schema ~ ".", "run_id = $run_id", [kind]) }}
