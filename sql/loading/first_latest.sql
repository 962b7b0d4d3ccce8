{# In: a loaded table. Out: the id at which the last $n_rows rows of a $source begin.
   The rows are first counted by blocks of ids, so that only one block has to be sorted. #}
WITH
    ids AS NOT MATERIALIZED (
        SELECT rowid AS id, rowid // 65536 AS block FROM {{ table }} WHERE source_file = $source
    ),
    blocks AS (
        SELECT block, sum(count(*)) OVER (ORDER BY block DESC) - count(*) AS n_later_rows
        FROM ids
        GROUP BY block
    ),
    first_block AS (FROM blocks WHERE n_later_rows < $n_rows ORDER BY block LIMIT 1)
SELECT id
FROM ids
JOIN first_block USING (block)
QUALIFY n_later_rows + row_number() OVER (ORDER BY id DESC) = $n_rows
