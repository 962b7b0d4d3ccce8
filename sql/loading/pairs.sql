{# In: receipts of an `old` and a `new` holder.
   Out: a row for each old receipt on a day that the new holder has, beside the new one if any. #}
WITH fresh AS (FROM {{ receipts }} WHERE holder = {{ new }})
SELECT
    old.* EXCLUDE (holder, lines, items),
    new.receipt IS NOT NULL AS is_shared,
    coalesce(old.items = new.items, false) AS is_alike,
    coalesce(old.lines = new.lines, false) AS is_same,
    old.first_moment <= new.last_moment AND new.first_moment <= old.last_moment AS is_simultaneous,
    coalesce(new.n_lines, 0) AS n_new_lines,
    new.first_id AS first_new_id,
    new.last_id AS last_new_id
FROM {{ receipts }} AS old
LEFT JOIN fresh AS new USING (receipt)
WHERE old.holder = {{ old }} AND old.day IN (SELECT day FROM fresh)
