{# In: the table `ruleduck_items`, with a run's items. Out: a row for each, in the same order, with
   its stored id. Those that the store has not seen get the next ids, and `is_new`. #}
SELECT
    coalesce(
        old.item_id,
        (SELECT count(*) FROM {{ schema }}.stored_items) + dense_rank() OVER (
            PARTITION BY old.item_id IS NULL ORDER BY new.item COLLATE "binary" ASC, new.label COLLATE "binary" ASC
        )
    ) AS item_id,
    new.item,
    new.label,
    old.item_id IS NULL AS is_new
FROM ruleduck_items AS new
LEFT JOIN {{ schema }}.stored_items AS old
    ON old.item = new.item COLLATE "binary" AND old.label = new.label COLLATE "binary"
ORDER BY place ASC
