{# The itemsets of every kept run. #}
SELECT * EXCLUDE (itemset_id, item_ids) FROM itemset_details
