{# In: the baskets, and a stripe of items as `heads`.
   Out: a row per frequent pair of a head and a commoner item. The pair's number is the head's
   base plus the other item's code, so that one integer is all there is to group by. #}
SELECT CAST(pair AS BIGINT) AS pair, count(*) AS count
FROM (
    SELECT {{ spell.below(array_size, "base + partner") if array_size else "base + partner" }} AS pair
    FROM (
        SELECT base, {{ spell.explode(spell.after("items", "head")) }} AS partner
        FROM (SELECT {{ spell.explode("items") }} AS head, items FROM {{ scratch }}.baskets)
        JOIN heads USING (head)
    )
)
GROUP BY pair
HAVING count(*) >= {{ min_count }}
