{# In: the lines, and each segment's min_count.
   Out: a row per item that may be frequent in a segment. Repeated lines inflate n_lines, so it
   only bounds the item's count. Codes run from rarest to commonest within a segment, and each of
   its commonest items has a bit in one of the masks. #}
SELECT
    CAST(row_number() OVER (ORDER BY segment_id, n_lines, name) - 1 AS INTEGER) AS code,
    segment_id,
    segment,
    item,
    name,
    CAST(dense_rank() OVER (ORDER BY name) - 1 AS INTEGER) AS name_rank,
    {% for mask in range(most_masks) %}
    CASE WHEN place BETWEEN {{ mask * mask_bits }} AND {{ (mask + 1) * mask_bits - 1 }}
        THEN CAST(1 AS BIGINT) << (place - {{ mask * mask_bits }}) ELSE 0 END AS bit_{{ mask }},
    {% endfor %}
    place,
    n_lines,
    n_possible
FROM (
    SELECT
        *,
        row_number() OVER (PARTITION BY segment_id ORDER BY n_lines DESC, name DESC) - 1 AS place
    FROM (
        SELECT
            segment_id, segment, item, n_lines, name, min_count,
            count(*) OVER (PARTITION BY segment_id) AS n_possible
            {% if has_companions %}
            , row_number() OVER (PARTITION BY segment_id ORDER BY n_lines DESC, name) AS popularity
            {% endif %}
        FROM (
            SELECT
                {{ "segment" if lines.segmented else "''" }} AS segment,
                item,
                CAST(item AS STRING) AS name,
                count(*) AS n_lines
            FROM {{ lines.sql }}
            WHERE item IS NOT NULL AND {{ lines.has_key }}
            GROUP BY {{ "segment, " if lines.segmented }}item
        )
        JOIN segments ON segment_name IS NOT DISTINCT FROM CAST(segment AS STRING)
        WHERE n_lines >= min_count
    ) AS possible
    {% if has_companions %}
    LEFT JOIN (
        SELECT item AS companion, segment AS its_segment, n_lines AS n_together FROM {{ scratch }}.companions
    ) ON companion = item AND its_segment IS NOT DISTINCT FROM segment
    WHERE n_together >= min_count OR popularity <= {{ n_popular }}
    {% endif %}
)
