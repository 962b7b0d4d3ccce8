{# In: `candidates` and their parents' covers. Out: a row per candidate that is in enough baskets.
   A block's `weight` is the number of baskets that each of its bits stands for: see `apriori/covers.py`.
   Doubles hold whole numbers exactly up to 2^53, and are added without a check for overflow. #}
{% from "apriori/covers/parents.sql" import parent_blocks %}
{% set weight = "CAST(CAST(1 AS BIGINT) << (block & 31) AS DOUBLE)" %}
{% set weighted_covers = "(SELECT *, " ~ weight ~ " AS weight FROM " ~ scratch ~ "." ~ covers ~ ")" %}
SELECT CAST(candidate AS INTEGER) AS candidate, CAST(sum(n_baskets) AS BIGINT) AS count
FROM (
    SELECT
        {{ spell.below(array_size, "c.itemset") }} AS candidate,
        l.weight * (
            {% for word in range(width) %}
            {{ "+ " if not loop.first }}CAST(bit_count(l.w{{ word }} & r.w{{ word }}) AS DOUBLE)
            {% endfor %}
        ) AS n_baskets
    FROM {{ parent_blocks(weighted_covers, scratch, spell) | indent(4) }}
) AS blocks
GROUP BY blocks.candidate
HAVING count >= {{ min_count }}
