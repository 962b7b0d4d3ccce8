{# In: a regular UTF-8 file, and its columns' names. Out: its rows, as clean text. #}
{% import "sources/text.sql" as text %}
SELECT
    {% for name in names %}
    {{ text.or_null("cell" ~ loop.index0, missing) }} AS {{ name | identifier }},
    {% endfor %}
FROM (
    SELECT
        {% for name in names %}
        {{ text.trimmed("cell" ~ loop.index0) }} AS cell{{ loop.index0 }},
        {% endfor %}
    FROM {{ text.read(path, names | length, separator, skip) }}
)
