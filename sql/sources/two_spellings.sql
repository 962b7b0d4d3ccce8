{# In: a column of text, and the SQL that reads it as a `number`.
   Out: a row with two spellings of one number, if there are any. #}
{% set text = column | identifier %}
SELECT min({{ text }}) AS one, max({{ text }}) AS other
FROM (SELECT DISTINCT {{ text }} FROM {{ rows }})
GROUP BY {{ number }}
HAVING count(*) > 1
LIMIT 1
