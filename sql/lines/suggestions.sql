{# In: the catalog. Out: each item and label, those of the commonest items first. #}
SELECT name
FROM (SELECT unnest([label, item]) AS name, n_rows FROM {{ catalog }})
WHERE name IS NOT NULL
ORDER BY n_rows DESC, name
