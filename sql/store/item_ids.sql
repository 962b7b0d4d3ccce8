{# In: a run's items. Out: the stored id of each, in the same order. #}
SELECT item_id
FROM ruleduck_items AS new
JOIN {{ schema }}.stored_items AS old
    ON old.item = new.item COLLATE "binary" AND old.label = new.label COLLATE "binary"
ORDER BY place ASC
