{# In: the lines, and the items that are `coded`. Without masks, every item is its own number.
   Out: a row per basket that holds one, with its sorted codes and the masks of its common items. #}
{% from "apriori/baskets/numbered_lines.sql" import numbered_lines %}
{% set key %}{% for column in lines.key %}line.{{ column }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
SELECT
    {{ key }},
    {% for mask in range(n_masks) %}
    bit_or(bit_{{ mask }}) AS mask_{{ mask }},
    {% endfor %}
    array_distinct(sort_array(collect_list({{ "code" if n_masks else "number" }}))) AS items
FROM {{ numbered_lines(lines, scratch) }}
{% if n_masks %}
JOIN coded USING (number)
{% endif %}
GROUP BY {{ key }}
