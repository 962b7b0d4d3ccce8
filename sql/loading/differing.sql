{# In: `pairs` of receipts. Out: a row for each old line of those that are not alike. It says which
   `copy` of its item the line is, and how many copies the old receipt and the new one have. #}
WITH
    unlike AS (
        FROM {{ lines }}
        WHERE holder IN ({{ old }}, {{ new }})
            AND receipt IN (SELECT receipt FROM {{ pairs }} WHERE NOT is_alike)
    ),
    new_items AS (
        SELECT receipt, item, count(*) AS n_new_copies, min(id) AS first_new_id, max(id) AS last_new_id
        FROM unlike
        WHERE holder = {{ new }}
        GROUP BY receipt, item
    )
SELECT
    old.*,
    row_number() OVER (copies ORDER BY id) AS copy,
    count(*) OVER copies AS n_copies,
    min(id) OVER copies AS first_copy_id,
    coalesce(n_new_copies, 0) AS n_new_copies,
    first_new_id,
    last_new_id
FROM (FROM unlike WHERE holder = {{ old }}) AS old
LEFT JOIN new_items USING (receipt, item)
WINDOW copies AS (PARTITION BY receipt, item)
