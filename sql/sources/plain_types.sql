{# In: columns of text, of which the first `most` rows are looked at, or all.
   Out: a row for each that has a value, with its type, or NULL where that takes a closer look.
   Values that match the pattern `blank`, if there is one, are passed over. #}
{% import "sources/readings.sql" as readings %}
{% from "sources/stacked.sql" import stacked %}
{% set seen = "(FROM " ~ rows ~ " LIMIT " ~ most ~ ")" if most else rows %}
SELECT
    place,
    CASE
        WHEN bool_and(lower(value) IN ('true', 'false')) THEN 'BOOLEAN'
        WHEN NOT bool_and(regexp_matches(value, '\d')) THEN 'VARCHAR'
        WHEN bool_and(regexp_full_match(value, '([01]?\d|2[0-3])(:[0-5]\d){1,2}')) THEN 'TIME'
        WHEN count(value) = count({{ readings.whole("value") }}) THEN 'BIGINT'
        {% if mark == "." %}
        WHEN bool_and(regexp_full_match(value, '-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?'))
            {# A point is in doubt while it could always be a mark for thousands. #}
            {% if not most %}
            AND NOT bool_and(regexp_full_match(value, '-?(\d+|[1-9]\d{0,2}\.\d{3})'))
            {% endif %}
            THEN 'DOUBLE'
        {% endif %}
        WHEN bool_and(regexp_full_match(value, '{{ percentage }}')) THEN 'percentage'
    END AS type
FROM (SELECT DISTINCT place, value FROM ({{ stacked(seen, columns) }}))
WHERE value IS NOT NULL
    {% if blank %}
    AND NOT regexp_full_match(value, '{{ blank }}')
    {% endif %}
GROUP BY place
