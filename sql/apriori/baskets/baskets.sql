{# In: the lines whose key is in one slice, and the coded items.
   Out: a row per basket, with its sorted item codes and masks of its common items. #}
{% from "apriori/baskets/coded_lines.sql" import coded_lines %}
SELECT
    {% for column in lines.key %}
    line.{{ column }},
    {% endfor %}
    {% for mask in range(n_masks) %}
    bit_or(bit_{{ mask }}) AS mask_{{ mask }},
    {% endfor %}
    {{ spell.collect_sorted_set("code") }} AS items
{% if column == "slice" %}
FROM {{ scratch }}.sorted_lines AS line JOIN {{ scratch }}.items USING (code)
WHERE true
{% else %}
FROM {{ coded_lines(lines, scratch) }}
{% endif %}
    {% if "low" in values %}
    AND {{ column }} >= {{ spell.parameter("low") }}
    {% endif %}
    {% if "high" in values %}
    AND {{ column }} < {{ spell.parameter("high") }}
    {% endif %}
GROUP BY {% for column in lines.key %}line.{{ column }}{{ ", " if not loop.last }}{% endfor %}
