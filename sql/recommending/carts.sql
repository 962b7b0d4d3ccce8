{# In: the lines. Out: a row per cart, numbered from 0 in the order of its key, with its items
   and its customer. #}
SELECT
    row_number() OVER (ORDER BY {{ lines.key | join(", ") }}) - 1 AS cart,
    {{ lines.key | join(", ") }},
    {{ "CAST(segment AS VARCHAR)" if lines.segmented else "$segment::VARCHAR" }} AS segment_name,
    list(CAST(item AS VARCHAR)) AS items,
    {{ "CAST(min(customer) AS VARCHAR)" if lines.settings.customer else "NULL::VARCHAR" }} AS customer
FROM {{ lines.sql }}
WHERE {{ lines.has_key }}
GROUP BY {{ lines.key | join(", ") }}
ORDER BY cart
