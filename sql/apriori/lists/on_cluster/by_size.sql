{# In: the baskets. Out: a row per segment and size, with its baskets. #}
SELECT segment_id, whole_size, count(*) AS n_baskets
FROM {{ scratch }}.{{ table }}
GROUP BY segment_id, whole_size
