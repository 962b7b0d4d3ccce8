{# In: the definitions of some `columns`, a `format` if it is known, and the `property` that keeps the `column_names`.
   Out: what follows the table's name in Spark's CREATE TABLE. #}
({{ columns }}, job STRING)
{% if format %}
USING {{ format }}
{% endif %}
PARTITIONED BY (job)
TBLPROPERTIES ('{{ property }}' = '{{ column_names }}')
