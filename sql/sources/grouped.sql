{# In: the lines and their `paths`. Out: each line with its group for an item; or, across levels,
   once as it is and once for each of its groups. A missing group leaves a line with no item. #}
{% set no_label = ", NULL AS label" if labelled %}
{% set joined %}
FROM {{ lines }} AS line
LEFT JOIN {{ paths }} AS path ON path.item = CAST(line.item AS VARCHAR)
    {% for level in levels if not products %}
    AND path.{{ level }} IS NOT DISTINCT FROM line.{{ level }}
    {% endfor %}
{% endset %}
{% if across %}
SELECT line.* REPLACE (CAST(line.item AS VARCHAR) AS item), false AS is_group FROM {{ lines }} AS line
UNION ALL
SELECT line.* REPLACE (unnest(list_resize(coalesce(nodes, []), {{ levels | length }})) AS item{{ no_label }}), true
{% else %}
SELECT line.* REPLACE (nodes[-1] AS item{{ no_label }})
{% endif %}
{{ joined }}
