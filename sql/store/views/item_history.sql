{# A row for each frequent item of each segment of every run, with the `columns` that any run has
   kept about its items. So unlike the other views, this is replaced when a run is written. #}
SELECT
    job,
    single.run_id,
    segment,
    known.item,
    known.label,
    single.count,
    {% for column in columns %}
    TRY_CAST(value_{{ loop.index }} AS {{ column.type }}) AS {{ column.heading | identifier }},
    {% endfor %}
FROM (FROM stored_itemsets WHERE len(item_ids) = 1) AS single
JOIN stored_items AS known ON known.item_id = single.item_ids[1]
JOIN segments ON segments.run_id = single.run_id AND segments.segment_id = single.segment_id
JOIN runs ON runs.run_id = single.run_id
{% if columns %}
LEFT JOIN (
    SELECT
        run_id,
        item,
        {% for column in columns %}
        max(value) FILTER (WHERE name COLLATE "binary" = {{ column.name | literal }}) AS value_{{ loop.index }},
        {% endfor %}
    FROM stored_item_values
    JOIN stored_item_columns USING (run_id, position)
    GROUP BY run_id, item
) AS described ON described.run_id = single.run_id AND described.item COLLATE "binary" = known.item
{% endif %}
