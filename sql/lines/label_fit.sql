{# In: the `spellings` of the items, with their possible labels. Out: one row, on how well the names go with the items.
   An item's first line says nothing of that, so only its `n_repeats` further lines are judged. #}
WITH
    spellings AS (
        SELECT spelling AS item, nullif(trim(label), '') AS name, sum(n_rows) AS n_lines FROM {{ spellings }} GROUP BY ALL
    ),
    items AS (
        SELECT item, first(name ORDER BY n_lines DESC, name) AS name, max(n_lines) AS n_same, sum(n_lines) AS n_all
        FROM spellings
        WHERE item IS NOT NULL AND name IS NOT NULL
        GROUP BY item
    )
SELECT *
FROM (
    SELECT
        count(*) AS n_items,
        count(*) FILTER (WHERE regexp_matches(item, '\d')) AS n_items_with_digits,
        count(DISTINCT name) AS n_names,
        count(DISTINCT name) FILTER (WHERE regexp_matches(name, '\pL')) AS n_names_with_letters,
        CAST(coalesce(sum(n_same - 1), 0) AS BIGINT) AS n_same_name,
        CAST(coalesce(sum(n_all - 1), 0) AS BIGINT) AS n_repeats
    FROM items
), (
    SELECT
        CAST(coalesce(sum(n_lines) FILTER (WHERE item IS NOT NULL), 0) AS BIGINT) AS n_coded,
        CAST(coalesce(sum(n_lines) FILTER (WHERE name IS NOT NULL), 0) AS BIGINT) AS n_named,
        CAST(coalesce(sum(n_lines) FILTER (WHERE name IS NOT NULL AND item IS NULL), 0) AS BIGINT) AS n_without_code
    FROM spellings
)
