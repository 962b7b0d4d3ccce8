{# In: a UTF-8 file of JSON or JSON Lines. Out: its records, typed by all of their values.
   The formats match nothing, so that dates stay text and are never read by a guess. #}
FROM read_json(
    {{ path }}, sample_size = -1, compression = 'uncompressed', hive_partitioning = false,
    dateformat = 'no %Y', timestampformat = 'no %Y', maximum_object_size = 268435456,
    field_appearance_threshold = 0, map_inference_threshold = -1
)
