{# In: the lines. Out: a row per segment and item, with one for the lines that have no item.
   Numbers run from the rarest item of a segment to its commonest. #}
SELECT
    CAST(row_number() OVER (ORDER BY segment_id, item IS NOT NULL, n_lines, name) - 1 AS INTEGER) AS number,
    *
FROM (
    SELECT
        {% if lines.segmented %}
        CAST(dense_rank() OVER (ORDER BY CAST(segment AS STRING) NULLS LAST) - 1 AS INTEGER) AS segment_id,
        segment,
        {% else %}
        0 AS segment_id,
        '' AS segment,
        {% endif %}
        item,
        CAST(item AS STRING) AS name,
        item IS NOT NULL{{ " AND NOT bool_and(" ~ lines.is_added ~ ")" if lines.is_added }} AS adds_to_size,
        {% if lines.settings.time %}
        min(day) FILTER (WHERE {{ lines.has_key }}) AS first_day,
        max(day) FILTER (WHERE {{ lines.has_key }}) AS last_day,
        {% endif %}
        count(*) AS n_rows,
        {% if lines.basket_key | length == 1 %}
        count({{ lines.basket_key[0] }}) AS n_lines
        {% else %}
        count(*) FILTER (WHERE {{ lines.has_key }}) AS n_lines
        {% endif %}
    FROM {{ lines.sql }}
    GROUP BY {{ "segment, " if lines.segmented }}item
)
