{# In: the `lines`; their labels, if any, as the table `ruleduck_labels`; the `key_names` to give
   their key's columns; and a `filter`, whose $containing are items' values or labels.
   Out: a row for each basket that holds all of those, with all its items. #}
{% import "results/matching.sql" as matching %}
{% set item = "CAST(line.item AS VARCHAR)" %}
{% set is_labelled = lines.labels is not none %}
{% set fold = "lower" if lines.settings.ignore_case else "" %}
{# The key of each basket that holds every wanted item. #}
{% set holders %}
    SELECT {{ lines.key | join(", ") }}
    FROM {{ lines.sql }} AS line
    WHERE {{ fold }}({{ item }}) IN (FROM wanted) AND {{ lines.has_key }}
        {% if filter.segment is not none %}
        AND CAST(segment AS VARCHAR) = $segment
        {% endif %}
    GROUP BY ALL
    HAVING count(DISTINCT item) = (SELECT count(*) FROM wanted)
{% endset %}
WITH
    {# A name is an item's value, or else its label. #}
    wanted AS MATERIALIZED (
        {% if is_labelled %}
        SELECT DISTINCT {{ fold }}(coalesce(by_value.item, by_label.item, name)) AS spelling
        FROM (SELECT unnest($containing) AS name)
        LEFT JOIN ruleduck_labels AS by_value ON {{ fold }}(by_value.item) = {{ fold }}(name)
        LEFT JOIN ruleduck_labels AS by_label ON {{ fold }}(by_label.label) = {{ fold }}(name)
        {% else %}
        SELECT DISTINCT {{ fold }}(name) AS spelling FROM (SELECT unnest($containing) AS name)
        {% endif %}
    )
SELECT
    {% for name, column in key_names.items() %}
    line.{{ column }} AS {{ name | identifier }},
    {% endfor %}
    list_sort(list(DISTINCT {{ item }}) FILTER (line.item IS NOT NULL)) AS items
    {% if is_labelled %}
    {# Sorting pairs of value and label puts the labels in the order of the items. #}
    , list_transform(
        list_sort(list(DISTINCT [{{ item }}, coalesce(named.label, {{ item }})]) FILTER (line.item IS NOT NULL)),
        lambda pair: pair[2]
    ) AS labels
    {% endif %}
FROM {{ lines.sql }} AS line
SEMI JOIN ({{ holders }}) AS holder ON true
    {% for column in lines.key %}
    AND holder.{{ column }} IS NOT DISTINCT FROM line.{{ column }}
    {% endfor %}
{% if is_labelled %}
LEFT JOIN ruleduck_labels AS named ON named.item = {{ item }}
{% endif %}
GROUP BY line.{{ lines.key | join(", line.") }}
ORDER BY {{ range(1, key_names | length + 1) | join(", ") }}
{{ matching.limit(filter) }}
