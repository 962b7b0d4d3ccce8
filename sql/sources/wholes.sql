{# In: columns of text. Out: a list of whether each holds only plain whole numbers.
   With `most`, only the first rows are looked at, and they may all be empty. #}
{% import "sources/readings.sql" as ways %}
SELECT [
    {% for name in columns %}
    {% set column = name | identifier %}
    {{ "count(" ~ column ~ ") > 0 AND" if not most }} count({{ column }}) = count({{ ways.read(column, "whole", false) }}),
    {% endfor %}
]
FROM (FROM {{ rows }} {{ "LIMIT " ~ most if most }})
