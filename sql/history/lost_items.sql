{# In: the numbered items, and the `members` of the lost itemsets. Out: the members that are still sold, rarest first. #}
SELECT id, number
FROM {{ scratch }}.items
JOIN members ON member = name AND of_segment IS NOT DISTINCT FROM CAST(segment AS STRING)
ORDER BY id, number
