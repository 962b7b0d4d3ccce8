{# In: a run's items. Adds those that the store has not seen, with the next ids. #}
INSERT INTO {{ schema }}.stored_items
SELECT (SELECT count(*) FROM {{ schema }}.stored_items) + row_number() OVER (), item, label
FROM (SELECT DISTINCT item COLLATE "binary" AS item, label COLLATE "binary" AS label FROM ruleduck_items) AS new
ANTI JOIN {{ schema }}.stored_items AS old ON old.item = new.item AND old.label = new.label
