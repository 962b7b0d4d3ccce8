{# In: rows, with their `key` and `item` columns. Out: one row, on how many items have a key.
   A table's statistics can often answer a WHERE without a scan, and never a FILTER. #}
{% set has_key %}{% for name in key %}{{ " AND " if not loop.first }}{{ name | identifier }} IS NOT NULL{% endfor %}{% endset %}
{% set lacks_key %}{% for name in key %}{{ " OR " if not loop.first }}{{ name | identifier }} IS NULL{% endfor %}{% endset %}
SELECT
    (SELECT count(*) FROM {{ rows }} WHERE {{ has_key }}) AS n_keyed,
    (SELECT count(*) FROM {{ rows }} WHERE ({{ lacks_key }}) AND {{ item | identifier }} IS NOT NULL) AS n_blank
