{# In: the lines and some `keys`. Out: the lines that have one of those if `kind` is SEMI, and the others if it is ANTI. #}
{% from "lines/same_basket.sql" import same_basket %}
SELECT * FROM {{ lines }} AS line {{ kind }} JOIN {{ keys }} AS listed ON {{ same_basket(key, "listed") }}
