{# In: lines from lists, and a `pattern` for an item with its count, as in "2× tea", whose groups are
   numbered `count` and `name`. Out: one row, on the different items. #}
SELECT
    count(*) AS n_items,
    count(*) FILTER (WHERE name != item) AS n_counted,
    count(*) FILTER (WHERE name != item AND n_spellings > 1) AS n_merged
FROM (
    SELECT *, count(*) OVER (PARTITION BY name) AS n_spellings
    FROM (
        SELECT item, regexp_replace(item, $pattern, '\{{ name }}') AS name
        FROM (SELECT DISTINCT item FROM {{ lines }} WHERE item IS NOT NULL)
    )
)
