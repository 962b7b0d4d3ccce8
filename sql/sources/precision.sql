{# In: a column of decimals or of times, as text.
   Out: one row, with the decimal places that it needs, and 'TZ' if its times have a zone. #}
SELECT
    least(coalesce(max(len(regexp_extract({{ column | identifier }}, '\.(\d*)', 1))), 0), 20) AS scale,
    if(bool_or({{ column | identifier }} ~ '.*[+-]\d\d:\d\d'), 'TZ', '') AS zone
FROM {{ rows }}
