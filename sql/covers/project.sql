{# In: the baskets, and a stripe of `heads` with what is known of their partners.
   Out: a row per head and basket that may hold two of its partners, numbered within the head.
   Common partners are bits. Rare ones are a list, thinned by a 64-bit signature. #}
SELECT head, position >> 6 AS word, {{ spell.bit("position & 63") }} AS position_bit, common, rare
FROM (
    SELECT head, row_number() OVER (PARTITION BY head) - 1 AS position, common, rare
    FROM (
        SELECT
            head,
            common & common_partners AS common,
            CASE WHEN signature != 0 THEN {{ spell.where_each(
                spell.after("items", "head"), "item",
                "item <= last_rare AND (signature >> (item & 63)) & 1 = 1"
            ) }} END AS rare
        FROM (SELECT {{ spell.explode("items") }} AS head, items, common FROM {{ scratch }}.baskets)
        JOIN heads USING (head)
    )
    WHERE bit_count(common) + coalesce({{ spell.size("rare") }}, 0) >= 2
)
