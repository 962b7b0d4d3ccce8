{# In: the lines and the numbered items. Out: a row per segment, in order, with its baskets. #}
SELECT coalesce(n_baskets, 0) AS n_baskets, coalesce(n_empty_baskets, 0) AS n_empty_baskets
FROM (SELECT DISTINCT segment_id, segment AS known FROM {{ scratch }}.items)
LEFT JOIN (
    SELECT of_basket, count(*) AS n_baskets, count(*) FILTER (WHERE n_items = 0) AS n_empty_baskets
    FROM (
        SELECT {{ "segment" if lines.segmented else "''" }} AS of_basket, count(item) AS n_items
        FROM {{ lines.sql }}
        WHERE {{ lines.has_key }}
        GROUP BY {{ lines.key | join(", ") }}
    )
    GROUP BY of_basket
) ON of_basket IS NOT DISTINCT FROM known
ORDER BY segment_id
