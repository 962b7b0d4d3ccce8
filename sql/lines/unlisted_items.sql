{# In: some `lines`, and the `products`. Out: one row, on the items that the products lack. #}
SELECT count(*) AS n_items, count(unlisted) AS n_unlisted, min(unlisted) AS example
FROM (
    SELECT CASE WHEN item NOT IN (SELECT item FROM {{ products }}) THEN item END AS unlisted
    FROM (SELECT DISTINCT item FROM {{ lines }} WHERE item IS NOT NULL)
)
