{# In: a $catalog. Out: a row for each table or view in its schema `ruleduck`. #}
SELECT table_name
FROM information_schema.tables
WHERE table_catalog = $catalog AND lower(table_schema) = 'ruleduck'
