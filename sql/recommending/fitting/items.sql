{# In: the numbered items; those of them that are `coded`; any `labels` and `categories`; and the
   patterns $never_offer. Out: the rows of `stored_offer_items`, in order.
   A coded item's id is its code. A product that was never sold is here too, to get its category's
   page, unless the run has segments. #}
{% from "recommending/scoring/blocking.sql" import is_allowed %}
WITH
    known AS (
        SELECT segment_id, name AS item FROM {{ scratch }}.items WHERE name IS NOT NULL
        {% if has_categories and not is_segmented %}
        UNION
        SELECT 0, item FROM categories WHERE is_unsold
        {% endif %}
    ),
    described AS MATERIALIZED (
        SELECT
            CAST(row_number() OVER (ORDER BY code NULLS LAST, segment_id, item) - 1 AS INTEGER) AS item_id,
            segment_id,
            item,
            coalesce({{ "label, " if has_labels }}{{ "label_if_unsold, " if has_categories }}item) AS label,
            {{ "categories.categories" if has_categories else "NULL::VARCHAR[]" }} AS categories,
            CASE WHEN is_frequent THEN count END AS count,
            CASE WHEN is_frequent THEN weighted_count END AS weighted_count
        FROM known
        LEFT JOIN coded USING (segment_id, item)
        {{ "LEFT JOIN labels USING (item)" if has_labels }}
        {{ "LEFT JOIN categories USING (item)" if has_categories }}
    )
SELECT *, count IS NOT NULL AND {{ is_allowed("described", "$never_offer", "$ignores_case") }} AS may_be_offered
FROM described
ORDER BY item_id
