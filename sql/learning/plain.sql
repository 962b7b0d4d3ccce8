{# In: columns of text. Out: a row for each that has a value, with its type, or NULL where that takes
   a closer look. A decimal point is in doubt only while it could always be a mark for thousands. #}
{% from "learning/cells.sql" import cells %}
SELECT
    place,
    CASE
        WHEN bool_and(lower(value) IN ('true', 'false')) THEN 'BOOLEAN'
        WHEN NOT bool_and(regexp_matches(value, '\d')) THEN 'VARCHAR'
        WHEN bool_and(regexp_full_match(value, '([01]?\d|2[0-3])(:[0-5]\d){1,2}')) THEN 'TIME'
        WHEN bool_and(regexp_full_match(value, '0|-?[1-9]\d{0,17}')) THEN 'BIGINT'
        WHEN bool_and(regexp_full_match(value, '-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?'))
            AND NOT bool_and(regexp_full_match(value, '-?(\d+|[1-9]\d{0,2}\.\d{3})')) THEN 'DOUBLE'
        WHEN bool_and(regexp_full_match(value, '{{ percentage }}')) THEN 'percentage'
    END AS type
FROM (SELECT DISTINCT place, value FROM ({{ cells(rows, columns) }}))
WHERE value NOT IN ({{ blanks }})
GROUP BY place
