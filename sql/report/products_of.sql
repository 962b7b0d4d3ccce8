{# In: a run's `kind`, the parameter that holds its id, and $segment, which is NULL for all segments.
   Out: a row for each product that the run knows: its item, its label, its count if that is known,
   its categories from the broadest, whether it is frequent enough for a rule, and a `popularity` to
   order by. #}
{% macro products_of(schema, kind, id) -%}
{% set in_segment %}
segment_id IN (
    SELECT segment_id FROM {{ schema }}.segments
    WHERE run_id = {{ id }} AND ($segment::VARCHAR[] IS NULL OR segment COLLATE "binary" IS NOT DISTINCT FROM $segment[1])
)
{% endset %}
{% if kind == "mine" %}
SELECT
    item, coalesce(frequent.label, sold.label) AS label, coalesce(sold.count, frequent.count) AS count,
    coalesce(categories, []) AS categories, frequent.count IS NOT NULL AS is_frequent,
    coalesce(sold.count, frequent.count) AS popularity
FROM (
    SELECT item COLLATE "binary" AS item, any_value(label) AS label, sum(count)::BIGINT AS count
    FROM (
        SELECT item_ids[1] AS item_id, count
        FROM {{ schema }}.stored_itemsets
        WHERE run_id = {{ id }} AND len(item_ids) = 1 AND {{ in_segment }}
    )
    JOIN {{ schema }}.stored_items USING (item_id)
    GROUP BY 1
) AS frequent
{# A job counts its rare items too, but not by segment. #}
FULL JOIN (
    SELECT item COLLATE "binary" AS item, label, CASE WHEN $segment IS NULL THEN count END AS count
    FROM {{ schema }}.item_counts
    WHERE run_id = {{ id }}
) AS sold USING (item)
{# The products' other columns may be private, as a cost is, so only the categories are read. #}
LEFT JOIN (
    SELECT item, list(value ORDER BY level ASC) AS categories
    FROM (SELECT DISTINCT item COLLATE "binary" AS item FROM {{ schema }}.stored_item_values WHERE run_id = {{ id }})
    CROSS JOIN (SELECT position, level FROM {{ schema }}.stored_item_columns WHERE run_id = {{ id }} AND level IS NOT NULL)
    LEFT JOIN (
        SELECT item COLLATE "binary" AS item, position, value FROM {{ schema }}.stored_item_values WHERE run_id = {{ id }}
    ) USING (item, position)
    GROUP BY item
) USING (item)
{% elif kind == "offers" %}
SELECT
    item COLLATE "binary" AS item, any_value(label) AS label, sum(count)::BIGINT AS count,
    coalesce(any_value(categories), []) AS categories, count(count) > 0 AS is_frequent, sum(count) AS popularity
FROM {{ schema }}.stored_offer_items
WHERE run_id = {{ id }} AND {{ in_segment }}
GROUP BY 1
{% else %}
SELECT
    item COLLATE "binary" AS item, any_value(label) AS label, NULL::BIGINT AS count,
    []::VARCHAR[] AS categories, true AS is_frequent, max(customers) AS popularity
FROM (
    SELECT unnest([item, substitute]) AS item, unnest([label, substitute_label]) AS label, unnest([customers, NULL]) AS customers
    FROM {{ schema }}.stored_substitutes
    WHERE run_id = {{ id }} AND {{ in_segment }}
)
GROUP BY 1
{% endif %}
{%- endmacro %}
