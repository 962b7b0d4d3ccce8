{# In: the paths. Out: each item with its group; or, across levels, each item or group with each
   group that it is in. #}
{% if across %}
SELECT DISTINCT family[place] AS item, ancestor
FROM (
    SELECT family, place, unnest(family[:place - 1]) AS ancestor
    FROM (SELECT list_append(nodes, item) AS family, unnest(range(2, len(nodes) + 2)) AS place FROM {{ paths }})
)
WHERE family[place] IS NOT NULL AND ancestor IS NOT NULL
{% else %}
SELECT DISTINCT item, nodes[-1] AS ancestor FROM {{ paths }} WHERE ancestor IS NOT NULL
{% endif %}
