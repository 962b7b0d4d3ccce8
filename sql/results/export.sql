{# In: a query, and its columns' types. Writes its rows to the file $draft.
   In CSV, lists are JSON arrays, and text that a spreadsheet would run gets a leading apostrophe,
   in the header too.
   JSON has no infinity, so there it is the string "Infinity".
   A row group of Parquet is held whole until it is written, so it is kept small. #}
COPY (
    SELECT
        {% for name, type in columns.items() %}
        {% set column = name | identifier %}
        {% if format == "csv" and type.endswith("[]") %}
        to_json({{ column }})
        {% elif format == "csv" and (type == "VARCHAR" or type.startswith("ENUM")) %}
        {% set text = column ~ "::VARCHAR" %}
        CASE
            WHEN regexp_matches({{ text }}, '^[=+\-@\t\r]')
                AND NOT regexp_full_match({{ text }}, '-[0-9]+(\.[0-9]+)?')
            THEN '''' || {{ text }} ELSE {{ text }}
        END
        {% elif format.startswith("json") and type == "DOUBLE" %}
        CASE WHEN isinf({{ column }}) THEN to_json('Infinity') ELSE to_json({{ column }}) END
        {% else %}
        {{ column }}
        {% endif %}
        AS {{ ("'" ~ name) | identifier if format == "csv" and name[:1] in "=+-@\t\r" else column }}{{ "," if not loop.last }}
        {% endfor %}
    FROM ({{ query }})
) TO $draft (FORMAT {{ "json" if format == "jsonl" else format }}{{ ", ARRAY true" if format == "json" }}{{ ", ROW_GROUP_SIZE 30720" if format == "parquet" }})
