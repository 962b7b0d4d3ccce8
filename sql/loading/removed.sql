{# In: lines, a `condition` on them, and the holder that they are `replaced_by`.
   Out: what has to be known of each, once it is no longer compared. #}
SELECT id, abs(holder) AS holder, is_earlier, {{ replaced_by }} AS replaced_by
FROM {{ lines }}
WHERE {{ condition }}
