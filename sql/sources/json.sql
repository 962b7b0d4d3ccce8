{# In: a UTF-8 file of JSON or JSON Lines. Out: its records, with the `columns` that are given, or
   else typed by all their values. The formats match nothing, so no date is read by a guess. #}
FROM read_json(
    {{ path }}, compression = 'uncompressed', hive_partitioning = false, maximum_object_size = 268435456,
    {% if columns %}
    columns = { {% for name, type in columns %}{{ name }}: {{ type }}, {% endfor %} }
    {% else %}
    sample_size = -1, dateformat = 'no %Y', timestampformat = 'no %Y',
    field_appearance_threshold = 0, map_inference_threshold = -1
    {% endif %}
)
