{# In: the `lines`, $items and $segment.
   Out: a row for each choice among the items and each size, with how many baskets of that size hold
   those and no other of them. The baskets that hold all the items are split by any customer too. #}
{% set item = "CAST(item AS VARCHAR)" %}
{% set segment = "CAST(segment AS VARCHAR)" if lines.segmented else "''" %}
WITH items_by_basket AS (
    SELECT
        {% if lines.settings.customer %}
        min(customer) AS buyer,
        {% endif %}
        count(DISTINCT item){{ " FILTER (WHERE NOT " ~ lines.is_added ~ ")" if lines.is_added }} AS size,
        {# list_distinct drops the NULLs that stand for all other items. #}
        list_sort(list_distinct(list(CASE WHEN list_contains($items, {{ item }}) THEN {{ item }} END))) AS items
    FROM {{ lines.sql }}
    WHERE {{ lines.has_key }} AND {{ segment }} IS NOT DISTINCT FROM $segment::VARCHAR
    GROUP BY {{ lines.key | join(", ") }}
)
SELECT
    {% if lines.settings.customer %}
    CASE WHEN len(items) = len($items) THEN CAST(buyer AS VARCHAR) END AS customer,
    {% endif %}
    items,
    size,
    count(*) AS count
FROM items_by_basket
GROUP BY ALL
