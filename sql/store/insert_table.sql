{# In: the Arrow table `ruleduck_rows`, which lacks the `run_id`. Adds its rows to a `table`. #}
INSERT INTO {{ schema }}.{{ table }} BY NAME
SELECT {{ run_id }} AS run_id, *
FROM ruleduck_rows
