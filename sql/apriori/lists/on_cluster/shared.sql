{# In: the numbered baskets. Out: how many have lines of more than one customer. #}
SELECT count(*) AS n_baskets FROM {{ scratch }}.evidence_baskets WHERE is_shared
