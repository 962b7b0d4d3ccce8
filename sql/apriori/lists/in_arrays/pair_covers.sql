{# In: the covers of some pairs, as Python has laid them out. Out: the same, to be kept. #}
FROM pair_covers
