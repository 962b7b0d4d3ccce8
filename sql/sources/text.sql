{# Macros that the readers of text share. #}

{# Trimmed, in Unicode's composed form, with plain spaces, and NULL if it is one of `missing`.
   Most cells are ASCII with nothing to trim, and skip the slow part. #}
{% macro clean(cell, missing) -%}
{% set edge = "[\\x00\\s\\pZ\\x{200B}\\x{FEFF}]+" %}
{% set trimmed = "regexp_replace(" ~ cell ~ ", '^" ~ edge ~ "|" ~ edge ~ "$', '', 'g')" %}
CASE
    WHEN {{ cell }} >= '!' AND strlen({{ cell }}) = length({{ cell }}) AND {{ cell }}[-1] > ' '
        {% for word in missing %}
        AND {{ cell }} != {{ word }}
        {% endfor %}
    THEN {{ cell }}
    ELSE list_filter(
        [nfc_normalize(replace({{ trimmed }}, chr(160), ' '))],
        lambda text: text NOT IN ({{ (["''"] + missing) | join(", ") }})
    )[1]
END
{%- endmacro %}

{# Every choice is spelled out, as DuckDB's own guesses drop rows and change codes.
   A file with no header to skip is ruleduck's own copy, whose first line end may be in a cell. #}
{% macro read(path, width, separator="','", skip=0) -%}
read_csv(
    {{ path }}, auto_detect = false, header = false, skip = {{ skip }}, delim = {{ separator }},
    quote = '"', escape = '"', comment = '', compression = 'none', hive_partitioning = false,
    {% if not skip %}
    new_line = '\r\n',
    {% endif %}
    columns = { {% for place in range(width) %}cell{{ place }}: 'VARCHAR', {% endfor %} }
)
{%- endmacro %}
