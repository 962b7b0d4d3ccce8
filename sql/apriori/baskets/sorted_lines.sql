{# In: the lines, and the coded items. Out: the coded lines, with those of a slice and of a basket together.
   Only an engine that codes baskets in slices runs this. #}
{% set key %}{% for column in lines.key %}line.{{ column }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
SELECT CAST(hash({{ key }}) % {{ n_slices }} AS USMALLINT) AS slice, {{ key }}, code
FROM {% include "apriori/baskets/coded_lines.sql" %}

ORDER BY ALL
