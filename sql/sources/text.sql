{# Macros that the readers of text share. #}

{# Trimmed, in Unicode's composed form, and NULL if it is one of `missing`.
   Most cells are ASCII with nothing to trim, and skip the slow part. #}
{% macro clean(cell, missing) -%}
{% set edge = "[\\s\\pZ\\x{200B}\\x{FEFF}]+" %}
{% set trimmed = "nfc_normalize(regexp_replace(" ~ cell ~ ", '^" ~ edge ~ "|" ~ edge ~ "$', '', 'g'))" %}
CASE
    WHEN {{ cell }} >= '!' AND strlen({{ cell }}) = length({{ cell }}) AND {{ cell }}[-1] > ' '
        {% for word in missing %}
        AND {{ cell }} != {{ word }}
        {% endfor %}
    THEN {{ cell }}
    ELSE list_filter([{{ trimmed }}], lambda text: text NOT IN ({{ (["''"] + missing) | join(", ") }}))[1]
END
{%- endmacro %}

{# Every choice is spelled out, as DuckDB's own guesses drop rows and change codes. #}
{% macro read(path, width, separator="','", skip=0) -%}
read_csv(
    {{ path }}, auto_detect = false, header = false, skip = {{ skip }}, delim = {{ separator }},
    quote = '"', escape = '"', comment = '', compression = 'none', hive_partitioning = false,
    columns = { {% for place in range(width) %}cell{{ place }}: 'VARCHAR', {% endfor %} }
)
{%- endmacro %}
