{# In: `spellings` without labels, and the products' `labels`. Out: the spellings with those labels. #}
SELECT spelling, named.label, n_rows
FROM {{ spellings }}
LEFT JOIN {{ labels }} AS named ON named.item = spelling
