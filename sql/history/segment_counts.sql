{# In: a $run_id. Out: a row for each of its segments, with the count that an itemset needed there. #}
SELECT segment, min_count FROM {{ schema }}.segments WHERE run_id = $run_id
