{# The baskets in the range `rows`, or all of them. Positions count on from the range's start. #}
{{ scratch }}.baskets
{% if rows %}
WHERE {{ spell.row_id() }} >= {{ rows.start }} AND {{ spell.row_id() }} < {{ rows.stop }}
{% endif %}
