{# In: `rule_rows` and `itemset_rows`, from the stored tables, whose schema is `prefix`.
   Out: those rules with their items' ids, and all that their measures follow from.
   With `all_named`, each antecedent is written out once, and not for each of its rules.

   Every join finds a row; they are LEFT so that the planner never hashes the rules. #}
{% import "store/views/measures.sql" as measures %}
{% import "store/views/names.sql" as names %}
SELECT
    rule.*,
    job,
    segment,
    consequent.segment_id,
    n_baskets,
    n_items,
    n_segments,
    whole.count,
    antecedent.count AS antecedent_count,
    consequent.count AS consequent_count,
    {{ "antecedent_text, antecedent_key," if all_named is defined }}
    antecedent.item_ids AS antecedent_ids,
    consequent.item_ids AS consequent_ids,
    antecedent.size + consequent.size AS size,
    consequent.size AS consequent_size
FROM {{ rule_rows }} AS rule
LEFT JOIN (
    SELECT
        run_id, itemset_id, item_ids, len(item_ids) AS size, count,
        job, segment, segment_id, segments.n_baskets, n_items, n_segments
    FROM {{ itemset_rows }}
    LEFT JOIN {{ measures.segments(prefix) }} AS segments USING (run_id, segment_id)
    LEFT JOIN {{ prefix }}runs USING (run_id)
) AS consequent ON consequent.run_id = rule.run_id AND consequent.itemset_id = rule.consequent_id
LEFT JOIN {{ itemset_rows }} AS whole
    ON whole.run_id = rule.run_id AND whole.itemset_id = rule.itemset_id
LEFT JOIN (
    SELECT
        *,
        {% if all_named is defined %}
        {{ names.side_text(prefix, "item_ids") }} AS antecedent_text,
        {{ names.side_key(prefix, "item_ids") }} AS antecedent_key,
        {% endif %}
        len(item_ids) AS size
    FROM {{ itemset_rows }}
) AS antecedent ON antecedent.run_id = rule.run_id AND antecedent.itemset_id = rule.antecedent_id
