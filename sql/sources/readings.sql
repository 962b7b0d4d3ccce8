{# The ways to read text as a number, a date or a flag. Each gives NULL for text that it cannot read. #}

{# Unless it must be an amount, text that could be a code is no number: 007, +4420, 12E3. #}
{% macro number(value, mark, is_amount) -%}
{% set point = "\\." if mark == "." else "," %}
{% set group = "[" ~ ("," if mark == "." else ".") ~ " ''’\\x{A0}\\x{202F}]" %}
{% set plain = "\\d+" if is_amount else "0|[1-9]\\d{0,14}" %}
{% set whole = "(" ~ plain ~ "|[1-9]\\d{0,2}(" ~ group ~ "\\d{3}){1,4})" %}
{% set digits = "(" ~ whole ~ "(" ~ point ~ "\\d+)?|" ~ point ~ "\\d+)([eE][-+]\\d+)?" %}
{% set money = "(\\p{Sc}\\pZ?)?" ~ digits ~ "(\\pZ?\\p{Sc})?" %}
CASE WHEN regexp_full_match(
    {{ value }}, '(\p{Sc}\pZ?)?[-−{{ "+" if is_amount }}]?{{ money }}|{{ money }}-|\({{ money }}\)'
) THEN
    if(regexp_matches({{ value }}, '^[^\d]*[-−(]|-$'), -1, 1) * TRY_CAST(replace(
        regexp_replace({{ value }}, '^[^\d.,]+|[^\d]+$|{{ group }}', '', 'g'), ',', '.'
    ) AS DOUBLE)
END
{%- endmacro %}

{% macro timestamp(value, pattern, dates) -%}
CASE WHEN regexp_matches({{ value }}, '{{ pattern }}') THEN try_strptime(
    regexp_replace(regexp_replace({{ value }}, '(\d)T(\d)', '\1 \2'), '[-/.,\s]+', ' ', 'g'),
    [
        {% for date in dates %}
        {% for time in ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p") %}
        '{{ date }}{{ time }}',
        {% endfor %}
        {% endfor %}
    ]
) END
{%- endmacro %}

{% macro read(value, reading, is_amount) -%}
{% if reading == "whole" %}
CASE WHEN CAST(TRY_CAST({{ value }} AS BIGINT) AS VARCHAR) = {{ value }} THEN TRY_CAST({{ value }} AS BIGINT) END
{% elif reading in ".," %}
{{ number(value, reading, is_amount) }}
{% elif reading == "zoned" %}
CASE WHEN regexp_full_match({{ value }}, '\d{4}-\d\d-\d\d[T ][\d:.]+ ?(Z|UTC|[-+][\d:]+)')
THEN TRY_CAST({{ value }} AS TIMESTAMPTZ) END
{% elif reading == "iso" %}
{{ timestamp(value, "^\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?([T ][\\d:. APMapm]+)?$", ["%Y %m %d"]) }}
{% elif reading == "named" %}
{{ timestamp(value, "[A-Za-z]{3}", ["%d %b %y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]) }}
{% elif reading == "dmy" %}
{{ timestamp(value, "^(\\d\\d?[-/]\\d\\d?[-/]\\d\\d|\\d\\d?\\.\\d\\d?\\.\\d{4}|\\d\\d\\.\\d\\d\\.\\d\\d)", ["%d %m %y", "%d %m %Y"]) }}
{% elif reading == "mdy" %}
{{ timestamp(value, "^\\d\\d?[-/]\\d\\d?[-/]\\d\\d", ["%m %d %y", "%m %d %Y"]) }}
{% else %}
{{ timestamp(value, "^\\d\\d[-/.]\\d\\d?[-/.]\\d", ["%y %m %d"]) }}
{% endif %}
{%- endmacro %}

{# A cell of a matrix. Only its sign matters, so either decimal mark will do. #}
{% macro amount(value) -%}
CASE
    WHEN lower({{ value }}) IN ('1', 'true', 't', 'yes', 'y', 'x', '✓', 'wahr', 'vrai') THEN 1
    WHEN lower({{ value }}) IN (
        '0', 'false', 'f', 'no', 'n', 'falsch', 'faux', '', '-', '?', 'na', 'n/a', 'nan', 'null'
    ) THEN 0
    ELSE coalesce({{ number(value, ".", true) }}, {{ number(value, ",", true) }})
END
{%- endmacro %}
