{# In: $run_id, its `kind`, and $segment: a list of one segment's name, or NULL for all.
   Out: the run's products, the commonest first. #}
{% from "report/products_of.sql" import products_of %}
SELECT * EXCLUDE (popularity)
FROM ({{ products_of(schema, kind, "$run_id") }})
ORDER BY is_frequent DESC, popularity DESC NULLS LAST, item ASC
