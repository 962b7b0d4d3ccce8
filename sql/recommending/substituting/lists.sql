{# In: the frequent `items`, the scratch tables of `passed_pairs` and `purchases`, and `top`.
   Out: the rows of `stored_substitutes`. #}
WITH
    both_ways AS (
        SELECT * RENAME (one AS code, other AS substitute_code) FROM {{ scratch }}.passed_pairs
        UNION ALL BY NAME
        SELECT * RENAME (other AS code, one AS substitute_code) FROM {{ scratch }}.passed_pairs
    ),
    slots AS MATERIALIZED (
        SELECT *, row_number() OVER (PARTITION BY code ORDER BY score DESC, substitute ASC) AS rank
        FROM both_ways
        JOIN (SELECT code AS substitute_code, item AS substitute, label AS substitute_label FROM items) USING (substitute_code)
        QUALIFY rank <= {{ top }}
    ),
    {# The customers of an item who have also bought any of its listed substitutes. #}
    covered AS (
        SELECT code, count(*) AS covered_customers
        FROM {{ scratch }}.purchases
        SEMI JOIN (
            SELECT customer, slots.code
            FROM {{ scratch }}.purchases
            JOIN slots ON substitute_code = purchases.code
        ) USING (customer, code)
        GROUP BY code
    )
SELECT * EXCLUDE (code, substitute_code)
FROM slots
JOIN covered USING (code)
JOIN items USING (code)
ORDER BY segment_id ASC, item ASC, rank ASC
