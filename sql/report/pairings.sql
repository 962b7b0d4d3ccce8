{# In: $run_id, which is of the `kind` offers or substitutes; that kind's `view`, its column for the
   `other` product and its further `columns`; $segment, as for products.sql; and the `most` rows. With
   `beside_mining`, a rare product counts only if the mining run $page_run_id knows it.
   Out: the rows of the commonest products. Many rare products have their category's rows, so a row
   here is a list of `rows`, with all the `items` that have just those. #}
{% from "report/products_of.sql" import products_of %}
{# Only a run's own page can save its rows, so beside mining they need few digits. #}
{% set measures %}
{% for column in columns %}
{% set is_rounded = beside_mining and column.format in ("decimal", "expected", "percent") %}
'{{ column.field }}': {{ "round(" ~ column.field ~ ", 4)" if is_rounded else column.field }}{{ "," if not loop.last }}
{% endfor %}
{% endset %}
WITH
    products AS (
        FROM ({{ products_of(schema, kind, "$run_id") }})
        {% if beside_mining %}
        WHERE is_frequent OR item IN (SELECT item FROM ({{ products_of(schema, "mine", "$page_run_id") }}))
        {% endif %}
    ),
    pages AS (
        SELECT
            segment COLLATE "binary" AS segment,
            item COLLATE "binary" AS item,
            list_sort(list({'rank': rank, 'other': {{ other }}, {{ measures }} }), 'ASC') AS rows
        FROM {{ schema }}.{{ view }}
        WHERE run_id = $run_id AND ($segment::VARCHAR[] IS NULL OR segment COLLATE "binary" IS NOT DISTINCT FROM $segment[1])
        GROUP BY 1, 2
    ),
    placed AS MATERIALIZED (
        SELECT
            pages.*,
            sum(len(rows)) OVER (ORDER BY popularity DESC NULLS LAST, item ASC, segment ASC ROWS UNBOUNDED PRECEDING) AS n_so_far
        FROM pages
        JOIN products USING (item)
    )
SELECT
    segment, list_sort(list(item), 'ASC') AS items, rows,
    (SELECT max(n_so_far)::BIGINT FROM placed) AS n_rows,
    (SELECT count(DISTINCT item) FROM placed) AS n_products
FROM placed
WHERE n_so_far <= {{ most }}
GROUP BY segment, rows
ORDER BY min(n_so_far) ASC
