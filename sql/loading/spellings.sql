{# In: a column of text that was read as fractions or dates, and the spellings `known` of it.
   Out: the new spellings that could change how a later file is read. Times of day cannot, and a
   long number is a measurement and no code, so one of each pattern is enough. #}
{% macro pattern(value) %}
{% if is_number %}
if(length({{ value }}) > 12, regexp_replace({{ value }}, '\d', '9', 'g'), {{ value }})
{% else %}
regexp_replace({{ value }}, '\d\d?:[\d:.]+', '')
{% endif %}
{% endmacro %}
SELECT min(spelling) AS spelling
FROM (SELECT DISTINCT CAST({{ column | identifier }} AS VARCHAR) AS spelling FROM {{ rows }})
WHERE spelling IS NOT NULL
    AND {{ pattern("spelling") }} NOT IN (SELECT {{ pattern("known.spelling") }} FROM known)
GROUP BY {{ pattern("spelling") }}
