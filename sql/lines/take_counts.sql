{# In: as for `counted_items`. Out: the lines, with each item's count taken out as its `quantity`. #}
SELECT
    * REPLACE (regexp_replace(item, $pattern, '\{{ name }}') AS item),
    coalesce(TRY_CAST(replace(regexp_extract(item, $pattern, {{ count }}), ',', '.') AS DOUBLE), 1) AS quantity
FROM {{ lines }}
