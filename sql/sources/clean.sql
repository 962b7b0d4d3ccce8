{# In: rows from text files. Out: the same with clean text; in JSON, a mix of types is text too.
   A column with a `whole` type is cast to it, and fails unless it would read the same as text again. #}
{% import "sources/text.sql" as text %}
{% macro as_text(value, type) %}
{{ text.clean("(" ~ value ~ " ->> '$')" if type.startswith("JSON") else value, missing) }}
{% endmacro %}
{# Spelling the number again is slow, and seldom needed: it has as many digits as its text has
   characters only if that is all digits, or starts as 0x does, or ends in zeros as 1e2 does. #}
{% macro checked(cell, number) %}
CASE
    WHEN {{ number }} >= [{% for zeros in range(10) %}{{ 10 ** zeros }}, {% endfor %}][strlen({{ cell }})]
        AND {{ cell }} >= '1' AND {{ number }} % 100 != 0 THEN {{ number }}
    WHEN CAST({{ number }} AS VARCHAR) IS NOT DISTINCT FROM {{ cell }} THEN {{ number }}
    ELSE error('not plain digits')
END
{% endmacro %}
SELECT
    {% for name, type, whole, is_clean in columns %}
    {% set column = name | identifier %}
    {% if whole %}
    {{ checked(column, (name ~ " as whole") | identifier) }}
    {% elif is_clean %}
    {{ column }}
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
        {% for name, type, whole, is_clean in columns if whole %}
        TRY_CAST({{ name | identifier }} AS {{ whole }}) AS {{ (name ~ " as whole") | identifier }},
        {% endfor %}
    FROM {{ rows }}
)
