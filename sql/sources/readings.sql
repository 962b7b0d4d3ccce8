{# The ways to read text as a number, a date or a flag. Each gives NULL for text that it cannot read. #}

{# A whole number that would be spelled the same again. #}
{% macro whole(value) -%}
CASE WHEN CAST(TRY_CAST({{ value }} AS BIGINT) AS VARCHAR) = {{ value }} THEN TRY_CAST({{ value }} AS BIGINT) END
{%- endmacro %}

{# Unless it must be an amount, text that could be a code is no number: 007, +4420, 12E3. #}
{% macro number(value, mark, is_amount) -%}
{% set point = "\\." if mark == "." else "," %}
{% set group = "[" ~ ("," if mark == "." else ".") ~ " ''’\\x{A0}\\x{202F}]" %}
{% set plain = "\\d+" if is_amount else "0|[1-9]\\d{0,14}" %}
{% set integer = "(" ~ plain ~ "|[1-9]\\d{0,2}(" ~ group ~ "\\d{3}){1,4})" %}
{% set digits = "(" ~ integer ~ "(" ~ point ~ "\\d+)?|" ~ point ~ "\\d+)([eE][-+]\\d+)?" %}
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

{# A date, or a time with no zone. #}
{% macro local(value, reading) -%}
{% if reading == "iso" %}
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

{# A time with a zone, whose date is read in the given way. `zones` has each abbreviation's offset.
   It is first brought to one form, "DATE TIME ZONE", from those of mail, logs, JavaScript, Java and Go. #}
{% macro zoned(value, reading, zones) -%}
{% set rewrites = [
    ("^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +| *\\(\\D+\\)$|\\[.+\\]$", ""),
    ("([-+]\\d\\d:?\\d\\d) [A-Z]+$", "\\1"),
    ("^(\\w{3} +\\d\\d?) (\\S+ \\S+) (\\d{4})$", "\\1 \\3 \\2"),
    ("^(\\d\\d/\\w{3}/\\d{4}):", "\\1 "),
    ("^(\\d{4})(\\d\\d)(\\d\\d)T(\\d\\d)(\\d\\d)(\\d\\d)", "\\1-\\2-\\3 \\4:\\5:\\6"),
    ("(:\\d\\d[.,]\\d{6})\\d+", "\\1"),
] %}
{% set form = "^(?i)(.*?\\d:\\d\\d[\\d:.,]*(?: ?[AP]M\\b)?) *"
    ~ "(?:(?:GMT|UTC)? ?([-+])(\\d\\d?)(?::?(\\d\\d))?|([A-Z]+)|([A-Z]+/[-+\\w/]+))$" %}
list_transform(
    [regexp_extract(
        {% for rewrite in rewrites %}regexp_replace({% endfor %}{{ value }}
        {% for pattern, replacement in rewrites %}
        , '{{ pattern }}', '{{ replacement }}', 'g')
        {% endfor %},
        '{{ form }}', ['clock', 'sign', 'hours', 'minutes', 'abbreviation', 'place']
    )],
    lambda part: TRY_CAST(CAST({{ local("replace(part.clock, ',', '.')", reading) }} AS VARCHAR) || CASE
        WHEN part.sign != '' THEN part.sign || lpad(part.hours, 2, '0') || ':' || lpad(part.minutes, 2, '0')
        WHEN part.place != '' THEN ' ' || part.place
        {% for name, offset in zones | items %}
        WHEN upper(part.abbreviation) = '{{ name }}' THEN '{{ offset }}'
        {% endfor %}
    END AS TIMESTAMPTZ)
)[1]
{%- endmacro %}

{% macro read(value, reading, is_amount, zones=none) -%}
{% if reading == "whole" %}
{{ whole(value) }}
{% elif reading in ".," %}
{{ number(value, reading, is_amount) }}
{% elif reading.startswith("zoned ") %}
{{ zoned(value, reading[6:], zones) }}
{% else %}
{{ local(value, reading) }}
{% endif %}
{%- endmacro %}

{# A cell of a matrix. Only its sign matters, so either decimal mark will do.
   `blank` is the pattern of the words for a missing value. #}
{% macro amount(value, blank) -%}
CASE
    WHEN lower({{ value }}) IN ('1', 'true', 't', 'yes', 'y', 'x', '✓', 'wahr', 'vrai') THEN 1
    WHEN lower({{ value }}) IN ('0', 'false', 'f', 'no', 'n', 'falsch', 'faux') THEN 0
    WHEN regexp_full_match({{ value }}, '{{ blank }}') THEN 0
    ELSE coalesce({{ number(value, ".", true) }}, {{ number(value, ",", true) }})
END
{%- endmacro %}
