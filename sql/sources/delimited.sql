{# In: a regular UTF-8 file, and its columns' names. Out: its rows, as text. #}
{% import "sources/text.sql" as text %}
SELECT
    {% for name in names %}
    cell{{ loop.index0 }} AS {{ name | identifier }},
    {% endfor %}
FROM {{ text.read(path, names | length, separator, skip) }}
