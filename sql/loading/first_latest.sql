{# In: a loaded table. Out: where the last $n_rows rows of a $source begin. #}
SELECT min(id)
FROM (SELECT rowid AS id FROM {{ table }} WHERE source_file = $source ORDER BY rowid DESC LIMIT $n_rows)
