{# In: as for results/rules.sql; the $asked_ids of the items that the filter names; the `most` rules in
   a list; whether there is a list for each segment (`by_segment`); and `closest`, as for `best.contenders`.
   Out: the best of the matching rules, as rows of `best_rules` in order, or how many there are. #}
{% from "store/macros/sentences.sql" import worded %}
{% import "results/matching.sql" as matching %}
{% import "store/macros/best.sql" as best %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% set prefix = schema ~ "." %}
{% set among = "WHERE run_id = $run_id" %}
{% set scope = "run_id, segment_id" if by_segment else "run_id" %}
{% set contending_rules = "(SELECT run_id, " ~ rules.stored_columns ~ ", place FROM contenders)" %}
WITH
    contenders AS MATERIALIZED ({{ best.contenders(prefix, among, is_textbook, closest) }}),
    candidates AS (
        {% if matching.rule_conditions(filter) | trim %}
        FROM contenders WHERE place IN (SELECT place {{ matching.from_rules(schema, contending_rules, filter, is_textbook) }})
        {% else %}
        FROM {{ matching.with_items(schema, "contenders", filter) }}
        {% endif %}
    ),
    picked AS MATERIALIZED ({{ best.picks(prefix, among, "contenders", "candidates", scope, most, "$asked_ids::INTEGER[]") }})
{% if counting %}
SELECT count(*) FROM picked
{% else %}
{% set itemset_rows = runs.rows(prefix, "stored_itemsets", among) %}
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ worded(rules.named(prefix, "picked", itemset_rows, among, may_be_textbook=is_textbook)) }})
{% if filter.sort %}
{{ matching.order_of_rules(filter.sort) }}
{% else %}
ORDER BY {{ "segment_id ASC," if by_segment }} rank ASC
{% endif %}
{{ matching.limit(filter) }}
{% endif %}
