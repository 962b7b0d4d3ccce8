{# In: the lines and their `paths`. Out: each line with its group for an item; or, across levels,
   once as it is and once for each of its groups. A missing group leaves a line with no item. #}
{% set others = "line.* " ~ spell.without("item, label" if labelled else "item") %}
{% set no_label = ", CAST(NULL AS STRING) AS label" if labelled %}
{% set nodes %}{% for level in levels %}{{ ", " if not loop.first }}{{ spell.at("nodes", loop.index) }}{% endfor %}{% endset %}
{% set joined %}
FROM {{ lines }} AS line
LEFT JOIN {{ paths }} AS path ON path.item = CAST(line.item AS STRING)
    {% for level in levels if not products %}
    AND path.{{ level }} IS NOT DISTINCT FROM line.{{ level }}
    {% endfor %}
{% endset %}
{% if across %}
SELECT {{ others }}, CAST(line.item AS STRING) AS item{{ ", label" if labelled }}, false AS is_group
FROM {{ lines }} AS line
UNION ALL
SELECT {{ others }}, {{ spell.explode(spell.list(nodes)) }} AS item{{ no_label }}, true
{% else %}
SELECT {{ others }}, {{ spell.at("nodes", -1) }} AS item{{ no_label }}
{% endif %}
{{ joined }}
