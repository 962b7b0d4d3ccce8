{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/runs.sql" as runs %}

{# Out: a row for each item or pair rule that is stronger in a segment than elsewhere,
   the surest first. `share` is of the baskets with the `antecedent`, or of all if that is NULL. #}
{% macro differences(prefix, among) -%}
{% set itemset_rows = runs.rows(prefix, "stored_itemsets", among) %}
SELECT
    job,
    found.run_id,
    segment,
    on_left.item AS antecedent,
    on_left.label AS antecedent_label,
    on_right.item,
    on_right.label,
    whole.count,
    expected_count,
    {{ measures.over("whole.count", "coalesce(antecedent.count, segments.n_baskets)") }} AS share,
    {{ measures.over("count_elsewhere", "antecedent_count_elsewhere") }} AS share_elsewhere,
    customers,
    z,
    is_significant
FROM {{ runs.rows(prefix, "stored_differences", among) }} AS found
{% for name, id in (("whole", "itemset_id"), ("antecedent", "antecedent_id"), ("consequent", "consequent_id")) %}
LEFT JOIN {{ itemset_rows }} AS {{ name }} ON {{ name }}.run_id = found.run_id AND {{ name }}.itemset_id = found.{{ id }}
{% endfor %}
LEFT JOIN {{ runs.rows(prefix, "stored_evidence", among) }} AS evidence
    ON evidence.run_id = found.run_id AND evidence.itemset_id = found.itemset_id
LEFT JOIN {{ prefix }}stored_items AS on_left ON on_left.item_id = antecedent.item_ids[1]
JOIN {{ prefix }}stored_items AS on_right ON on_right.item_id = consequent.item_ids[1]
JOIN {{ prefix }}segments ON segments.run_id = found.run_id AND segments.segment_id = whole.segment_id
JOIN {{ prefix }}runs ON runs.run_id = found.run_id
ORDER BY found.run_id ASC, is_significant DESC, z DESC, segment ASC, on_right.item ASC, on_left.item ASC
{%- endmacro %}
