{# In: the table `whole`, $segment and $most. Out: its chosen rows, in their order.
   With `packs_products`, the `own_columns` are followed by one JSON object, which has those of the
   `product_columns` that are not NULL. #}
SELECT
    {% if packs_products %}
    {% for name in own_columns %}
    {{ name | identifier }},
    {% endfor %}
    json_merge_patch('{}', json_object(
        {% for name in product_columns %}
        {{ name | literal }}, {{ name | identifier }}{{ "," if not loop.last }}
        {% endfor %}
    ))::VARCHAR AS product
    {% else %}
    *
    {% endif %}
FROM whole
WHERE $segment::VARCHAR IS NULL OR segment = $segment
LIMIT $most
