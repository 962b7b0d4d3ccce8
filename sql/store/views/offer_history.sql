{# A row for each filled slot of each item's page, in every run of `offers`. #}
SELECT job, run_id, segment, item, label, rank, offer, offer_label, score, page.count, reason, category
FROM stored_offer_pages AS page
JOIN stored_offer_items USING (run_id, item_id)
JOIN segments USING (run_id, segment_id)
JOIN runs USING (run_id)
