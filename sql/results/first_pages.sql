{# In: $run_id, of `offers`, and $most. Out: a row for each of its commonest items that have a page
   of rules, with their offers' labels in order. #}
WITH items AS (FROM {{ schema }}.stored_offer_items WHERE run_id = $run_id)
SELECT segment, own.label, offer_labels
FROM (
    SELECT page.item_id, list(label ORDER BY rank ASC) AS offer_labels
    FROM {{ schema }}.stored_offer_pages AS page
    JOIN items ON items.item_id = offer_id
    WHERE page.run_id = $run_id AND reason = 'rule'
    GROUP BY page.item_id
)
JOIN items AS own USING (item_id)
JOIN {{ schema }}.segments USING (run_id, segment_id)
ORDER BY own.count DESC NULLS LAST, own.item ASC, segment ASC
LIMIT $most
