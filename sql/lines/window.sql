{# What the window's steps share. `start` and `end` are midnights, and `zone` is set for zoned times. #}
{% macro inside(moment, start, end) -%}
{{ moment }} < {{ end }}{{ " AND " ~ moment ~ " >= " ~ start if start }}
{%- endmacro %}

{% macro day(moment, zone, spell) -%}
{{ spell.day_in_zone(moment, zone) if zone else "CAST(" ~ moment ~ " AS DATE)" }}
{%- endmacro %}
