{# In: the lines, and the coded items. Out: the coded lines, with those of a slice and of a basket together.
   Only an engine that codes baskets in slices runs this. #}
{% from "apriori/baskets/coded_lines.sql" import coded_lines %}
{% set key %}{% for column in lines.key %}line.{{ column }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
SELECT CAST(hash({{ key }}) % {{ n_slices }} AS USMALLINT) AS slice, {{ key }}, code
FROM {{ coded_lines(lines, scratch) }}
ORDER BY ALL
