{# In: the lines. Out: one row, on the baskets' sizes and the `top` commonest items. #}
WITH
    held AS MATERIALIZED (
        SELECT DISTINCT {{ lines.key | join(", ") }}, item FROM {{ lines.sql }} WHERE {{ lines.has_key }}
    ),
    basket_sizes AS MATERIALIZED (
        SELECT count(item) AS size FROM held GROUP BY {{ lines.key | join(", ") }}
    ),
    item_counts AS MATERIALIZED (
        SELECT CAST(item AS VARCHAR) AS item, count(*) AS count
        FROM held
        WHERE item IS NOT NULL
        GROUP BY held.item
    )
SELECT
    count(*) AS n_baskets,
    count(*) FILTER (WHERE size = 0) AS n_empty_baskets,
    (SELECT count(*) FROM item_counts) AS n_items,
    avg(size) AS mean_size,
    quantile_disc(size, 0.5) AS median_size,
    max(size) AS max_size,
    (
        SELECT coalesce(list({size: name, n_baskets: n} ORDER BY least), [])
        FROM (
            SELECT
                min(size) AS least,
                concat_ws(' to ', min(size), nullif(max(size), min(size))) AS name,
                count(*) AS n
            FROM basket_sizes
            GROUP BY {% for top in ranges %}size <= {{ top }}{{ ", " if not loop.last }}{% endfor %}

        )
    ) AS sizes,
    (
        SELECT coalesce(list({item: item, count: count, support: support} ORDER BY count DESC, item), [])
        FROM (
            SELECT *, count / (SELECT count(*) FROM basket_sizes) AS support
            FROM item_counts
            ORDER BY count DESC, item
            LIMIT {{ top }}
        )
    ) AS top_items
FROM basket_sizes
