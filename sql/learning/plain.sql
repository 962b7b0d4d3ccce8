{# In: columns of text. Out: a list with the type of each, or NULL where that takes a closer look.
   A decimal point is in doubt only while it could always be a mark for thousands. #}
SELECT [
    {% for name in columns %}
    (
        SELECT CASE
            WHEN bool_and(lower(cell) IN ('true', 'false')) THEN 'BOOLEAN'
            WHEN NOT coalesce(bool_and(regexp_matches(cell, '\d')), false) THEN 'VARCHAR'
            WHEN bool_and(regexp_full_match(cell, '([01]?\d|2[0-3])(:[0-5]\d){1,2}')) THEN 'TIME'
            WHEN bool_and(regexp_full_match(cell, '0|-?[1-9]\d{0,17}')) THEN 'BIGINT'
            WHEN bool_and(regexp_full_match(cell, '-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?'))
                AND NOT bool_and(regexp_full_match(cell, '-?(\d+|[1-9]\d{0,2}\.\d{3})')) THEN 'DOUBLE'
        END
        FROM (SELECT DISTINCT {{ name | identifier }} AS cell FROM {{ rows }})
    ),
    {% endfor %}
]
