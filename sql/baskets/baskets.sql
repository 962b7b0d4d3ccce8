{# In: the lines whose key is in one slice, and the coded items.
   Out: a row per basket, with its sorted item codes and the bits of its common items. #}
SELECT {{ lines.key | join(", ") }}, common, {{ spell.without_repeats("codes") }} AS items
FROM (
    SELECT
        {% for column in lines.key %}
        line.{{ column }},
        {% endfor %}
        bit_or(common_bit) AS common,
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
