{# In: the covers of some items, as Python has laid them out. Out: the same, to be kept. #}
FROM item_covers
