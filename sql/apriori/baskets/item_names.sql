{# In: the coded items. Out: what Python needs of them, in code order. #}
SELECT segment_id, name_rank, CAST(place AS BIGINT) AS place, n_lines, n_possible
FROM {{ scratch }}.items
ORDER BY code
