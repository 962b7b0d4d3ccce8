{# In: a $catalog. Out: how many bytes of its file hold data. #}
SELECT used_blocks * block_size
FROM pragma_database_size()
WHERE database_name = $catalog
