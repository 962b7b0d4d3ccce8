{# In: a column of text. Out: the expression that reads it in one way. #}
{% import "sources/readings.sql" as readings %}
{{ readings.read("CAST(" ~ (column | identifier) ~ " AS VARCHAR)", reading, is_amount, zones if zones is defined else none) }}
