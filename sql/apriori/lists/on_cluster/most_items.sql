{# In: the baskets. Out: one row, with the size of the longest. #}
SELECT max(size(items)) AS size FROM {{ scratch }}.{{ table }}
