{# In: `candidates` and their parents' covers. Out: a row per candidate that is in enough baskets. #}
SELECT
    c.itemset,
    CAST(sum(CAST(
        {% for word in range(width) %}
        {{ "+ " if not loop.first }}CAST(bit_count(l.w{{ word }} & r.w{{ word }}) AS INTEGER)
        {% endfor %}
    AS BIGINT) << (l.block & 31)) AS BIGINT) AS count
{% include "covers/parents.sql" %}
GROUP BY c.itemset
HAVING count >= {{ min_count }}
