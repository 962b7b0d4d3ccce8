{# In: the baskets, and the `wanted` items. Out: their covers, with a position for every basket. #}
{% from "apriori/lists/on_cluster/pack.sql" import pack %}
{% set hits %}
    SELECT itemset, 0 AS scale, position
    FROM (
        SELECT explode(items) AS item, position
        FROM (
            {% if segmented %}
            {# A segment's positions lie together within each run of row ids, so that a large segment is not one task. #}
            SELECT items, row_number() OVER (PARTITION BY segment, rowid >> 32 ORDER BY rowid) - 1 + (rowid >> 32 << 32) AS position
            {% else %}
            SELECT items, rowid AS position
            {% endif %}
            FROM {{ scratch }}.{{ table }}
        )
    )
    JOIN wanted USING (item)
{% endset %}
{{ pack(hits, width) }}
