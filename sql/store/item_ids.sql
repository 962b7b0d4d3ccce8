{# In: a run's items. Out: the stored id of each, in the same order. #}
SELECT item_id FROM ruleduck_items JOIN {{ schema }}.stored_items USING (item, label) ORDER BY place
