{# In: as for results/rules.sql; the $asked_ids of the items that the filter names; the `most` rules in
   a list; whether there is a list for each segment (`by_segment`); and `closest`, as for `best.contenders`.
   Out: the best of the matching rules, as rows of `best_rules` in order, or how many there are.
   They are picked in the order of the filter's `sort`, if it has one. #}
{% from "store/macros/sentences.sql" import worded %}
{% import "results/matching.sql" as matching %}
{% import "store/macros/best.sql" as best %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% set prefix = schema ~ "." %}
{% set among = "WHERE run_id = $run_id" %}
{% set scope = "run_id, segment_id" if by_segment else "run_id" %}
{% macro stored_part(rows) %}(SELECT run_id, {{ rules.stored_columns }}, place FROM {{ rows }}){% endmacro %}
WITH
    {% if filter.sort %}
    surest AS MATERIALIZED ({{ best.contenders(prefix, among, is_textbook, closest) }}),
    contenders AS MATERIALIZED (
        SELECT surest.* REPLACE (sorted_place AS place)
        FROM surest
        JOIN (
            SELECT place, row_number() OVER (ORDER BY {{ matching.by_measure(filter.sort) }}, place ASC) AS sorted_place
            FROM ({{ matching.measured(schema, stored_part("surest"), filter, is_textbook) }})
        ) USING (place)
    ),
    {% else %}
    contenders AS MATERIALIZED ({{ best.contenders(prefix, among, is_textbook, closest) }}),
    {% endif %}
    candidates AS (
        {% if matching.rule_conditions(filter) | trim %}
        FROM contenders WHERE place IN (SELECT place {{ matching.from_rules(schema, stored_part("contenders"), filter, is_textbook) }})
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
ORDER BY {{ matching.by_measure(filter.sort) ~ "," if filter.sort }} {{ "segment_id ASC," if by_segment }} rank ASC
{{ matching.limit(filter) }}
{% endif %}
