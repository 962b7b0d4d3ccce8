{# In: the lines whose key is in one slice, and the coded items.
   Out: a row per basket, with its sorted item codes and masks of its common items. #}
SELECT
    {{ lines.key | join(", ") }},
    {% for mask in range(n_masks) %}
    mask_{{ mask }},
    {% endfor %}
    {{ spell.without_repeats("codes") }} AS items
FROM (
    SELECT
        {% for column in lines.key %}
        line.{{ column }},
        {% endfor %}
        {% for mask in range(n_masks) %}
        bit_or(bit_{{ mask }}) AS mask_{{ mask }},
        {% endfor %}
        {{ spell.collect_sorted("code") }} AS codes
    FROM {{ lines.sql }} AS line
    JOIN {{ scratch }}.items AS coded ON coded.item = line.item
        {% if lines.segmented %}
        AND coded.segment IS NOT DISTINCT FROM line.segment
        {% endif %}
    WHERE {{ lines.has_key }}
        {% if "low" in values %}
        AND {{ column }} >= {{ spell.parameter("low") }}
        {% endif %}
        {% if "high" in values %}
        AND {{ column }} < {{ spell.parameter("high") }}
        {% endif %}
    GROUP BY ALL
)
