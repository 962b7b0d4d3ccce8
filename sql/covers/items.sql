{# In: the baskets, and the `wanted` items. Out: their covers, with a position for every basket.
   Positions must be the same each time, as the items come in stripes. #}
{% extends "covers/pack.sql" %}
{% block hits %}
    SELECT itemset, 0 AS scale, word, position_bit
    FROM (
        SELECT
            {{ spell.explode("items") }} AS item,
            position >> 6 AS word,
            {{ spell.bit("position & 63") }} AS position_bit
        FROM (
            {% if segmented %}
            SELECT items, row_number() OVER (PARTITION BY segment ORDER BY {{ key | join(", ") }}) - 1 AS position
            {% else %}
            SELECT items, {{ spell.row_id() }} AS position
            {% endif %}
            FROM {{ scratch }}.baskets
        )
    )
    JOIN wanted USING (item)
{% endblock %}
