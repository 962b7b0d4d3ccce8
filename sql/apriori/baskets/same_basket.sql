{# The condition that `line` and `other` have the same key. #}
{% for column in lines.key %}
{{ "AND" if not loop.first }} line.{{ column }} {{ "IS NOT DISTINCT FROM" if column == "segment" else "=" }} {{ other }}.{{ column }}
{% endfor %}
