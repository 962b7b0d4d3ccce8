{# In: a slice of the baskets, and the `wanted` items. Out: their covers, with a position for every basket. #}
{% from "apriori/covers/baskets_in.sql" import baskets_in %}
{% from "apriori/covers/pack.sql" import pack %}
{% set hits %}
    SELECT itemset, 0 AS scale, word, position_bit
    FROM (
        SELECT
            {{ spell.explode("items") }} AS item,
            position >> 6 AS word,
            {{ spell.bit("position & 63") }} AS position_bit
        FROM (
            {% if segmented and spell.is_distributed %}
            {# Within each run of row ids, so that a large segment is not one task. #}
            SELECT items, row_number() OVER (PARTITION BY segment, rowid >> 32 ORDER BY rowid) - 1 + (rowid >> 32 << 32) AS position
            {% elif segmented %}
            SELECT items, row_number() OVER (PARTITION BY segment) - 1 + {{ rows.start if rows else 0 }} AS position
            {% else %}
            SELECT items, {{ spell.row_id() }} AS position
            {% endif %}
            FROM {{ baskets_in(rows, scratch, spell) }}
        )
    )
    JOIN wanted USING (item)
{% endset %}
{{ pack(hits, width, width_bits, spell) }}
