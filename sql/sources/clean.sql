{# In: rows from JSON. Out: the same with clean text, where a mix of numbers and text is text. #}
{% import "sources/text.sql" as text %}
{% macro as_text(value, type) %}
{{ text.clean("(" ~ value ~ " ->> '$')" if type.startswith("JSON") else value, missing) }}
{% endmacro %}
SELECT
    {% for name, type in types.items() %}
    {% if type in ("VARCHAR", "JSON") %}
    {{ as_text(name | identifier, type) }}
    {% elif type in ("VARCHAR[]", "JSON[]") %}
    list_transform({{ name | identifier }}, lambda element: {{ as_text("element", type) }})
    {% else %}
    {{ name | identifier }}
    {% endif %}
    AS {{ name | identifier }},
    {% endfor %}
FROM {{ rows }}
