{# In: the `lines` of the lists. Out: a row per item that is in a basket, with its count,
   and with the number of pairs of which it is the head. #}
SELECT
    CAST(item AS INTEGER) AS code,
    {% if with_pairs %}
    CAST(sum(n_after) AS BIGINT) AS n_pairs,
    {% endif %}
    count(*) AS count
FROM (SELECT {{ spell.below(array_size, "code") if array_size else "code" }} AS item, * FROM lines)
GROUP BY item
