{# In: $run_id, whether that run `is_textbook`, $segment_id (NULL for all), and the `most` rows.
   Out: a row for each finding, the surest first, with how many there are. A finding is a reliable
   rule that is not redundant. If `with_others`, the run's other rules follow. #}
{% import "store/macros/measures.sql" as measures %}
{% import "store/macros/names.sql" as names %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% import "store/macros/significance.sql" as significance %}
{% set prefix = schema ~ "." %}
{% set among = "WHERE run_id = $run_id" %}
{% set surest_first %}
is_finding DESC, round(log_adjusted_p, 6) ASC NULLS LAST, round(count - expected_count, 6) DESC, confidence DESC,
itemset_id ASC, consequent_id ASC
{% endset %}
WITH
    judged AS MATERIALIZED (
        SELECT
            itemset_id, consequent_id, log_adjusted_p, antecedent_ids, consequent_ids,
            segment, count, antecedent_count, consequent_count, expected_count,
            support, consequent_support, confidence, lift,
            {{ significance.is_reliable() }} AND NOT is_redundant AS is_finding
        {% if with_others %}
        FROM {{ rules.judged(prefix, runs.rows(prefix, "stored_rules", among), among, is_textbook) }}
        WHERE true
        {% else %}
        FROM {{ rules.reliable(prefix, among, is_textbook) }}
        WHERE NOT is_redundant
        {% endif %}
            AND ($segment_id::INTEGER IS NULL OR segment_id = $segment_id)
    ),
    chosen AS MATERIALIZED (
        SELECT judged.*, revenue, {{ measures.revenues }}, customers, count(*) FILTER (WHERE is_finding) OVER () AS n_findings
        FROM judged
        LEFT JOIN {{ runs.rows(prefix, "stored_evidence", among) }} USING (itemset_id)
        LEFT JOIN {{ runs.rows(prefix, "stored_side_revenues", among) }} USING (itemset_id, consequent_id)
        QUALIFY row_number() OVER (ORDER BY {{ surest_first }}) <= {{ most }}
    )
SELECT
    {{ names.of(prefix, "antecedent_ids") }} AS antecedent,
    {{ names.of(prefix, "consequent_ids") }} AS consequent,
    * EXCLUDE (itemset_id, consequent_id, log_adjusted_p, antecedent_ids, consequent_ids)
FROM chosen
ORDER BY {{ surest_first }}
