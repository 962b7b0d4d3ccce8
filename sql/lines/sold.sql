{# In: the lines. Out: each item as text, with its `levels` if the lines have them. #}
SELECT DISTINCT CAST(item AS STRING) AS item{% for level in levels if not products %}, {{ level }}{% endfor %}

FROM {{ lines }}
WHERE item IS NOT NULL
