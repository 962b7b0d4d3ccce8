{# In: $run_id, of `offers`, and $most. Out: a row for each of its commonest items that have a page
   of rules, with their offers' labels in order. #}
SELECT segment, label, offer_labels
FROM (
    SELECT run_id, item_id, list(offer_label ORDER BY rank ASC) AS offer_labels
    FROM {{ schema }}.stored_offer_pages
    WHERE run_id = $run_id AND reason = 'rule'
    GROUP BY run_id, item_id
)
JOIN {{ schema }}.stored_offer_items USING (run_id, item_id)
JOIN {{ schema }}.segments USING (run_id, segment_id)
ORDER BY count DESC, item ASC, segment ASC
LIMIT $most
