{# In: $run_id, whether that run `is_textbook`, $segment_id (NULL for all), the `orders` to choose by,
   and the `most` to take by each.
   Out: a row for each chosen rule, with how many of all were reliable. The chosen are the first by each
   order, an even sample, and the first for each consequent, so that the rarer items can be found too.

   Reliable rules come first, then the rest that are not redundant. With `only_reliable`, no other is
   looked at. Rules are chosen before any is named. #}
{% import "store/macros/completeness.sql" as completeness %}
{% import "store/macros/rules.sql" as rules %}
{% import "store/macros/runs.sql" as runs %}
{% import "store/macros/significance.sql" as significance %}
{% set prefix = schema ~ "." %}
{% set among = "WHERE run_id = $run_id" %}
{% set itemset_rows = runs.rows(prefix, "stored_itemsets", among) %}
{% set grades = {"redundant": 0, "unproven": 1, "reliable": 2} %}
{% set at_random = "hash(itemset_id, consequent_id)" %}
WITH
    {# A rule is plain unless the run also has a rule for each item of its consequent. Confidence and
       lift are taken at their low ends, so that rules of a few baskets do not fill the page. #}
    graded AS MATERIALIZED (
        SELECT
            {{ rules.stored_columns }},
            CASE
                WHEN {{ significance.is_reliable() }} THEN {{ grades.reliable }}
                WHEN is_redundant THEN {{ grades.redundant }}
                ELSE {{ grades.unproven }}
            END::TINYINT AS grade,
            consequent_size = 1 OR NOT (
                SELECT {{ completeness.has_single_consequents() }} FROM {{ prefix }}runs WHERE run_id = $run_id
            ) AS is_plain,
            count - expected_count AS extra,
            confidence_low AS confidence,
            confidence_low / consequent_support AS lift
            {{ ", revenue" if "revenue" in orders }}
        {% if only_reliable %}
        FROM {{ rules.reliable(prefix, among, is_textbook) }}
        {% else %}
        FROM {{ rules.judged(prefix, runs.rows(prefix, "stored_rules", among), among, is_textbook) }}
        {% endif %}
        {% if "revenue" in orders %}
        LEFT JOIN {{ prefix }}stored_evidence USING (run_id, itemset_id)
        {% endif %}
        WHERE $segment_id::INTEGER IS NULL OR segment_id = $segment_id
    ),
    chosen AS MATERIALIZED (
        (
            SELECT $run_id::INTEGER AS run_id, {{ rules.stored_columns }}
            FROM graded
            WHERE is_plain AND grade > {{ grades.redundant }}
            QUALIFY row_number() OVER (PARTITION BY consequent_id ORDER BY grade DESC, extra DESC, itemset_id ASC) = 1
            ORDER BY grade DESC, extra DESC, consequent_id ASC
            LIMIT {{ most }}
        )
        {% for order in orders + [at_random] %}
        UNION
        (
            SELECT $run_id::INTEGER AS run_id, {{ rules.stored_columns }}
            FROM graded
            ORDER BY grade DESC, is_plain DESC, {{ order }} DESC, itemset_id ASC, consequent_id ASC
            LIMIT {{ most }}
        )
        {% endfor %}
    )
SELECT
    segment, antecedent, consequent, count, expected_count, antecedent_count, support, confidence,
    consequent_support, lift, count - expected_count AS extra, revenue, customers,
    {{ significance.is_reliable() }} AS is_reliable,
    (SELECT count(*) FROM graded WHERE grade = {{ grades.reliable }}) AS n_reliable
FROM ({{ rules.named(prefix, "chosen", itemset_rows, among, with_p_value=false, may_be_textbook=is_textbook) }})
ORDER BY is_reliable DESC, extra DESC, confidence DESC, itemset_id ASC, consequent_id ASC
