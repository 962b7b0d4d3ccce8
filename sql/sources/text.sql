{# Macros that the readers of text share. #}

{# Trimmed, and in Unicode's composed form. Most cells are plain ASCII, and skip the slow part. #}
{% macro trimmed(cell) -%}
CASE
    WHEN {{ cell }} >= '!' AND strlen({{ cell }}) = length({{ cell }})
        AND NOT suffix({{ cell }}, ' ') AND NOT suffix({{ cell }}, chr(9))
        AND NOT suffix({{ cell }}, chr(10)) AND NOT suffix({{ cell }}, chr(13))
    THEN {{ cell }}
    ELSE nfc_normalize(regexp_replace(
        {{ cell }}, '^[\s\pZ\x{200B}\x{FEFF}]+|[\s\pZ\x{200B}\x{FEFF}]+$', '', 'g'
    ))
END
{%- endmacro %}

{% macro or_null(cell, missing) -%}
CASE WHEN {{ cell }} IN ({{ missing }}) THEN NULL ELSE {{ cell }} END
{%- endmacro %}

{% macro clean(cell, missing) %}{{ or_null(trimmed(cell), missing) }}{% endmacro %}

{# Every choice is spelled out, as DuckDB's own guesses drop rows and change codes. #}
{% macro read(path, width, separator="','", skip=0) -%}
read_csv(
    {{ path }}, auto_detect = false, header = false, skip = {{ skip }}, delim = {{ separator }},
    quote = '"', escape = '"', comment = '', compression = 'none', hive_partitioning = false,
    columns = { {% for place in range(width) %}cell{{ place }}: 'VARCHAR', {% endfor %} }
)
{%- endmacro %}
