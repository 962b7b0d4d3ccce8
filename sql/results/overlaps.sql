{# In: the `lines`, $items and $segment.
   Out: a row for each choice among the items, with how many baskets hold those and no other of them. #}
{% set item = "CAST(item AS VARCHAR)" %}
{% set segment = "CAST(segment AS VARCHAR)" if lines.segmented else "''" %}
WITH items_by_basket AS (
    {# list_distinct drops the NULLs that stand for all other items. #}
    SELECT list_sort(list_distinct(list(CASE WHEN list_contains($items, {{ item }}) THEN {{ item }} END))) AS items
    FROM {{ lines.sql }}
    WHERE {{ lines.has_key }} AND {{ segment }} IS NOT DISTINCT FROM $segment::VARCHAR
    GROUP BY {{ lines.key | join(", ") }}
)
SELECT items, count(*) AS count
FROM items_by_basket
GROUP BY items
