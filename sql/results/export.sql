{# In: a `query`, the types of its `columns` by name, and a `format`. Writes its rows to the file $draft. #}

{# A spreadsheet would run text that starts with one of these, so in CSV that gets an apostrophe first. #}
{% set formula_starts = "=+-@\t\r" %}

{% macro defused(text) -%}
CASE
    WHEN regexp_matches({{ text }}, '^[=+\-@\t\r]') AND NOT regexp_full_match({{ text }}, '-[0-9]+(\.[0-9]+)?')
        THEN '''' || {{ text }}
    ELSE {{ text }}
END
{%- endmacro %}

{# CSV has no lists, so they are JSON arrays. JSON has no infinity, so it is the string "Infinity". #}
{% macro cell(column, type, format) -%}
{% if format == "csv" and type.endswith("[]") %}
to_json({{ column }})
{% elif format == "csv" and (type == "VARCHAR" or type.startswith("ENUM")) %}
{{ defused(column ~ "::VARCHAR") }}
{% elif format in ("json", "jsonl") and type == "DOUBLE" %}
{# JSON has no number for these. #}
CASE
    WHEN isnan({{ column }}) THEN to_json('NaN')
    WHEN isinf({{ column }}) THEN to_json(CASE WHEN {{ column }} > 0 THEN 'Infinity' ELSE '-Infinity' END)
    ELSE to_json({{ column }})
END
{% else %}
{{ column }}
{% endif %}
{%- endmacro %}

{# A row group of Parquet is held whole until it is written, so it is kept small. #}
{% set options = {
    "csv": "FORMAT csv",
    "json": "FORMAT json, ARRAY true",
    "jsonl": "FORMAT json",
    "parquet": "FORMAT parquet, ROW_GROUP_SIZE 30720"
} %}

COPY (
    SELECT
        {% for name, type in columns.items() %}
        {% set heading = "'" ~ name if format == "csv" and name[:1] in formula_starts else name %}
        {{ cell(name | identifier, type, format) | trim }} AS {{ heading | identifier }}{{ "," if not loop.last }}
        {% endfor %}
    FROM ({{ query }})
) TO $draft ({{ options[format] }})
