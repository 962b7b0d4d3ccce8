{# In: rows from text files. Out: the same with clean text; in JSON, a mix of types is text too.
   The columns of `wholes` become integers, or fail if they would not read the same as text again. #}
{% import "sources/text.sql" as text %}
{% macro as_text(value, type) %}
{{ text.clean("(" ~ value ~ " ->> '$')" if type.startswith("JSON") else value, missing) }}
{% endmacro %}
SELECT
    {% for name, type in types.items() %}
    {% set column = name | identifier %}
    {% if name in wholes %}
    if(CAST({{ (name ~ " as whole") | identifier }} AS VARCHAR) IS NOT DISTINCT FROM {{ column }}, {{ (name ~ " as whole") | identifier }}, error('text'))
    {% elif type in ("VARCHAR", "JSON") %}
    {{ as_text(column, type) }}
    {% elif type in ("VARCHAR[]", "JSON[]") %}
    list_transform({{ column }}, lambda element: {{ as_text("element", type) }})
    {% else %}
    {{ column }}
    {% endif %}
    AS {{ column }},
    {% endfor %}
FROM (
    SELECT
        *,
        {% for name in wholes %}
        TRY_CAST({{ name | identifier }} AS BIGINT) AS {{ (name ~ " as whole") | identifier }},
        {% endfor %}
    FROM {{ rows }}
)
