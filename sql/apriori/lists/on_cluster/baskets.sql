{# In: the lines, and the items that are `coded`. Without masks, every item is its own number.
   Out: a row per basket that holds one, with its sorted codes and the masks of its common items.
   `with_sizes` keeps every basket, and adds its segment and its size in items of any frequency. #}
{% from "apriori/baskets/numbered_lines.sql" import numbered_lines %}
{% set key %}{% for column in lines.key %}line.{{ column }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
SELECT
    {{ key }},
    {% for mask in range(n_masks) %}
    bit_or(bit_{{ mask }}) AS mask_{{ mask }},
    {% endfor %}
    {% if with_sizes %}
    min(segment_id) AS segment_id,
    size(collect_set(CASE WHEN adds_to_size THEN number END)) AS whole_size,
    {% endif %}
    array_distinct(sort_array(collect_list({{ "code" if n_masks else "number" }}))) AS items
FROM {{ numbered_lines(lines, scratch, with_sizes) }}
{% if n_masks %}
{{ "LEFT " if with_sizes }}JOIN coded USING (number)
{% endif %}
GROUP BY {{ key }}
