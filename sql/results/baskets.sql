{# In: the lines, their labels if any, and $containing, which are items' values or labels.
   Out: a row per basket that holds all of them, with all its items. #}
{% set item = "CAST(line.item AS VARCHAR)" %}
{% set is_labelled = lines.labels is not none %}
{% set fold = "lower" if lines.settings.ignore_case else "" %}
WITH wanted AS MATERIALIZED (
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
    , list_transform(
        list_sort(list(DISTINCT [{{ item }}, coalesce(named.label, {{ item }})]) FILTER (line.item IS NOT NULL)),
        lambda pair: pair[2]
    ) AS labels
    {% endif %}
FROM {{ lines.sql }} AS line
SEMI JOIN (
    SELECT {{ lines.key | join(", ") }}
    FROM {{ lines.sql }} AS line
    WHERE {{ fold }}({{ item }}) IN (FROM wanted) AND {{ lines.has_key }}
        {% if filter.segment is not none %}
        AND CAST(segment AS VARCHAR) = $segment
        {% endif %}
    GROUP BY ALL
    HAVING count(DISTINCT item) = (SELECT count(*) FROM wanted)
) AS holder ON true
    {% for column in lines.key %}
    AND holder.{{ column }} IS NOT DISTINCT FROM line.{{ column }}
    {% endfor %}
{% if is_labelled %}
LEFT JOIN ruleduck_labels AS named ON named.item = {{ item }}
{% endif %}
GROUP BY {% for column in lines.key %}line.{{ column }}{{ ", " if not loop.last }}{% endfor %}

ORDER BY {{ range(1, key_names | length + 1) | join(", ") }}
{{ "LIMIT " ~ filter.limit if filter.limit is not none }}
