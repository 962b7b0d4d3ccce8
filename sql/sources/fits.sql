{# In: a column of text, readings with their types, and the place of the rival that each is compared with.
   Out: a list of how well each one fits. #}
{% import "sources/readings.sql" as ways %}
SELECT [
    {% for reading in readings %}
    {% set read = "read" ~ loop.index0 %}
    {
        reading: '{{ reading }}',
        n_read: count({{ read }}),
        stray: min(value) FILTER (WHERE {{ read }} IS NULL),
        disputed: min(value) FILTER (WHERE {{ read }} != read{{ rivals[loop.index0] }}),
        is_plain: bool_and(
            CASE WHEN {{ read }} IS NOT NULL
            THEN {{ read }} IS NOT DISTINCT FROM TRY_CAST(value AS {{ types[loop.index0] }}) END
        ),
        has_time: bool_or(contains(value, ':') AND NOT suffix(value, ' 00:00:00'))
    },
    {% endfor %}
]
FROM (
    SELECT
        value,
        {% for reading in readings %}
        {{ ways.read("value", reading, is_amount, zones) }} AS read{{ loop.index0 }},
        {% endfor %}
    FROM (
        SELECT DISTINCT value
        FROM (
            SELECT CAST({{ column | identifier }} AS VARCHAR) AS value
            FROM {{ rows }}
            WHERE {{ column | identifier }} IS NOT NULL
            {{ "LIMIT " ~ most if most }}
        )
    )
)
