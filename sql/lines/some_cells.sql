{# In: rows with a `column` of text. Out: at $most so many of its cells: the first, or else some from
   all over, which are the same each time. #}
{% set cell = column | identifier %}
{% if is_from_all %}
SELECT cell
FROM (SELECT {{ cell }} AS cell, row_number() OVER () AS place FROM {{ rows }})
WHERE cell IS NOT NULL
ORDER BY hash(place)
LIMIT $most
{% else %}
SELECT {{ cell }} FROM (FROM {{ rows }} LIMIT $most) WHERE {{ cell }} IS NOT NULL
{% endif %}
