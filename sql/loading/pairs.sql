{# In: receipts of an `old` and a `new` holder.
   Out: a row for each old receipt on a day that the new holder has, beside the new one if any.
   Two receipts are alike if they have the same items, and the same if all their columns agree. #}
WITH new_receipts AS NOT MATERIALIZED (FROM {{ receipts }} WHERE holder = {{ new }})
SELECT
    old.* EXCLUDE (holder, basket, lines, items),
    new.receipt IS NOT NULL AS is_shared,
    coalesce(old.items = new.items, false) AS is_alike,
    coalesce(old.lines = new.lines, false) AS is_same,
    old.first_moment <= new.last_moment AND new.first_moment <= old.last_moment AS is_simultaneous,
    coalesce(new.n_lines, 0) AS n_new_lines,
    new.first_id AS first_new_id,
    new.last_id AS last_new_id
FROM {{ receipts }} AS old
LEFT JOIN new_receipts AS new USING (receipt)
WHERE old.holder = {{ old }} AND old.day IN (SELECT DISTINCT day FROM new_receipts)
