{# In: $run_id. Out: a row for each column of its items and each value there, with those items' ids. #}
SELECT name, value, list(item_id) AS item_ids
FROM (FROM {{ schema }}.stored_item_values WHERE run_id = $run_id) AS described
JOIN {{ schema }}.stored_item_columns USING (run_id, position)
JOIN {{ schema }}.stored_items AS known ON known.item COLLATE "binary" = described.item
GROUP BY position, name, value COLLATE "binary", value
ORDER BY position ASC, count(*) DESC, value ASC
