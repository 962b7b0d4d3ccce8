{# A row for each filled slot of each item's page, in every run of `offers`. #}
SELECT
    job,
    page.run_id,
    segment,
    own.item,
    own.label,
    rank,
    offered.item AS offer,
    offered.label AS offer_label,
    score,
    page.count,
    reason,
    category
FROM stored_offer_pages AS page
JOIN stored_offer_items AS own ON own.run_id = page.run_id AND own.item_id = page.item_id
JOIN stored_offer_items AS offered ON offered.run_id = page.run_id AND offered.item_id = page.offer_id
JOIN segments ON segments.run_id = page.run_id AND segments.segment_id = own.segment_id
JOIN runs ON runs.run_id = page.run_id
