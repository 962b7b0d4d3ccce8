{# In: earlier runs, and the rows of a new one, whose item ids are places from 1.
   Out: the itemsets that the earlier rules are made of and the new run lacks, the commonest first.
   They are compared by the new run's ids, as a stored id changes with an item's label. #}
{% set earlier = "run_id IN (" ~ run_ids | join(", ") ~ ")" %}
WITH
    ids AS (
        SELECT item COLLATE "binary" AS item, CAST(min(place) + 1 AS INTEGER) AS id FROM ruleduck_items GROUP BY 1
    ),
    present AS (
        SELECT
            segment,
            list_select((SELECT list(id ORDER BY place ASC) FROM ruleduck_items JOIN ids USING (item)), item_ids) AS ids
        FROM ruleduck_itemsets
        LEFT JOIN ruleduck_segments USING (segment_id)
    ),
    earlier AS (
        SELECT
            segment,
            count,
            item_ids,
            list_select(
                (SELECT list(coalesce(id, 0) ORDER BY item_id ASC) FROM {{ schema }}.stored_items LEFT JOIN ids USING (item)),
                item_ids
            ) AS ids,
            run_id,
            itemset_id
        FROM {{ schema }}.stored_itemsets
        LEFT JOIN {{ schema }}.segments USING (run_id, segment_id)
        WHERE {{ earlier }}
    )
{% import "store/macros/names.sql" as names %}
SELECT segment, {{ names.of(schema ~ ".", "item_ids") }} AS items
FROM earlier
ANTI JOIN present ON present.ids = earlier.ids AND present.segment IS NOT DISTINCT FROM earlier.segment
SEMI JOIN (
    SELECT run_id, unnest([itemset_id, antecedent_id, consequent_id]) AS itemset_id
    FROM {{ schema }}.stored_rules
    WHERE {{ earlier }}
) USING (run_id, itemset_id)
GROUP BY ALL
ORDER BY max(count) DESC, segment ASC, items ASC
LIMIT {{ most }}
