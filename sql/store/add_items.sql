{# In: a run's items. Adds those that the store has not seen, with the next ids. #}
INSERT INTO {{ schema }}.stored_items
SELECT (SELECT count(*) FROM {{ schema }}.stored_items) + row_number() OVER (ORDER BY item, label), item, label
FROM (SELECT item, label FROM ruleduck_items EXCEPT SELECT item, label FROM {{ schema }}.stored_items)
