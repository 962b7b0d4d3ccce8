{# In: the rows of item_ids. Adds the items that are new to the store. #}
INSERT INTO {{ schema }}.stored_items
SELECT DISTINCT item_id, item, label FROM ruleduck_items WHERE is_new
