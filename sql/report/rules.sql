{# In: $run_id, $segment_id (NULL for all), the `orders` to choose by, and the `most` to take by each.
   Out: the chosen rules, with how many were clear. They are the first by each order, an even sample,
   and the first for each consequent, so that the rarer items can be found too.

   A rule is clear if the low end of its confidence beats every simpler rule. Those come first, then
   the rest that are not redundant; with `only_clear`, no other is looked at.
   Rules are chosen before any is named or tested. #}
{% import "store/views/completeness.sql" as completeness %}
{% import "store/views/measures.sql" as measures %}
{% set prefix = schema ~ "." %}
{% set rule_rows = "(FROM " ~ prefix ~ "stored_rules WHERE run_id = $run_id)" %}
{% set itemset_rows = "(FROM " ~ prefix ~ "stored_itemsets WHERE run_id = $run_id)" %}
{% set counted %}({% include "store/views/counted_rules.sql" %}){% endset %}
{% set stored = "itemset_id, antecedent_id, consequent_id, best_general_confidence" %}
WITH
    graded AS MATERIALIZED (
        SELECT
            {{ stored }},
            CASE WHEN is_redundant THEN 0 WHEN confidence_low > best_general_confidence THEN 2 ELSE 1 END::TINYINT AS grade,
            consequent_size = 1 OR NOT (
                SELECT {{ completeness.has_single_consequents() }} FROM {{ prefix }}runs WHERE run_id = $run_id
            ) AS is_plain,
            leverage * n_baskets AS extra,
            confidence_low AS confidence,
            confidence_low / consequent_support AS lift
            {{ ", revenue" if "revenue" in orders }}
        FROM ({{ measures.measured(counted) }})
        {% if "revenue" in orders %}
        LEFT JOIN {{ prefix }}stored_evidence USING (run_id, itemset_id)
        {% endif %}
        WHERE ($segment_id::INTEGER IS NULL OR segment_id = $segment_id)
            {{ "AND CASE WHEN is_redundant THEN false ELSE confidence_low > best_general_confidence END" if only_clear }}
    ),
    chosen AS MATERIALIZED (
        (
            SELECT $run_id::INTEGER AS run_id, {{ stored }}
            FROM graded
            WHERE is_plain AND grade > 0
            QUALIFY row_number() OVER (PARTITION BY consequent_id ORDER BY grade DESC, extra DESC, itemset_id ASC) = 1
            ORDER BY grade DESC, extra DESC, consequent_id ASC
            LIMIT {{ most }}
        )
        {% for order in orders + ["hash(itemset_id, consequent_id)"] %}
        UNION
        (
            SELECT $run_id::INTEGER AS run_id, {{ stored }}
            FROM graded
            ORDER BY grade DESC, is_plain DESC, {{ order }} DESC, itemset_id ASC, consequent_id ASC
            LIMIT {{ most }}
        )
        {% endfor %}
    )
SELECT
    segment, antecedent, consequent, count, antecedent_count, support, confidence, consequent_support,
    lift, leverage * n_baskets AS extra, revenue, customers,
    NOT is_redundant AND confidence_low > best_general_confidence AND is_significant AS is_reliable,
    (SELECT count(*) FROM graded WHERE grade = 2) AS n_clear
FROM ({% with rule_rows = "chosen" %}{% include "store/views/named_rules.sql" %}{% endwith %})
ORDER BY extra DESC, confidence DESC, itemset_id ASC, consequent_id ASC
