{# In: the lines, and the `products` unless the lines have the `levels` themselves.
   Out: a row for each item that has a category, with its `categories`, the broadest first.
   Where an item's lines disagree, most of them decide. #}
{% set categories %}
list_filter(
    [{% for level in levels %}nullif(trim(CAST({{ level }} AS VARCHAR)), ''){{ ", " if not loop.last }}{% endfor %}],
    lambda name: name IS NOT NULL
)
{% endset %}
{% if has_products %}
SELECT
    item,
    {{ categories }} AS categories,
    label || ' (' || item || ')' AS label_if_unsold,
    item NOT IN (SELECT CAST(item AS VARCHAR) FROM {{ lines.as_read.sql }} WHERE item IS NOT NULL) AS is_unsold
FROM products
WHERE len(categories) > 0
{% else %}
SELECT item, first(path ORDER BY n_lines DESC, path) AS categories, NULL::VARCHAR AS label_if_unsold, false AS is_unsold
FROM (SELECT item, {{ categories }} AS path, count(*) AS n_lines FROM {{ lines.sql }} GROUP BY ALL)
WHERE len(path) > 0
GROUP BY item
{% endif %}
