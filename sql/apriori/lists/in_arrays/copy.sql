{# In: rows that were made in Python. Out: the same, for a scratch table. #}
FROM copied
