{# In: columns of text. Out: a list of whether each holds only plain whole numbers. #}
{% import "sources/readings.sql" as readings %}
SELECT [
    {% for column in columns | map("identifier") %}
    count({{ column }}) = count({{ readings.whole(column) }}),
    {% endfor %}
]
FROM {{ rows }}
