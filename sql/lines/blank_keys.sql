{# In: rows, with their `key` and `item` columns. Out: one row, on how many items have a key. #}
{% set has_key %}{% for name in key %}{{ " AND " if not loop.first }}{{ name | identifier }} IS NOT NULL{% endfor %}{% endset %}
SELECT
    count(*) FILTER (WHERE {{ has_key }}) AS n_keyed,
    count(*) FILTER (WHERE NOT ({{ has_key }}) AND {{ item | identifier }} IS NOT NULL) AS n_blank
FROM {{ rows }}
