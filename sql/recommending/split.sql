{# In: the lines; `day`, the SQL for a line's day, or none; $seed; and the `holdout` as a fraction.
   Out: a row per basket, with its items and whether it is held out. The last baskets are: by day
   and key, or else in an order that looks random. A basket with no day comes first. #}
{% set key = lines.key | join(", ") %}
SELECT
    *,
    (count(*) OVER () - row_number() OVER (
        ORDER BY {{ "day ASC NULLS FIRST" if day else "lot" }}, {{ lines.basket_key | join(", ") }}, lot
    ))::HUGEINT * {{ holdout[1] }} < count(*) OVER ()::HUGEINT * {{ holdout[0] }} AS is_held_out
FROM (
    SELECT
        {{ key }},
        {{ "CAST(segment AS VARCHAR)" if lines.segmented else "''" }} AS segment_name,
        md5(concat_ws(':', $seed, {{ key }})) AS lot,
        min({{ day or "NULL::DATE" }}) AS day,
        list_distinct(list(CAST(item AS VARCHAR))) AS items
    FROM {{ lines.sql }}
    WHERE {{ lines.has_key }}
    GROUP BY {{ key }}
)
