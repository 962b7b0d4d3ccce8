{# In: `spellings` without labels, and the products' `labels`. Out: the spellings with those labels. #}
{% set fold = "lower" if ignore_case else "" %}
SELECT spelling, named.label, n_rows
FROM {{ spellings }}
LEFT JOIN {{ labels }} AS named ON {{ fold }}(named.item) = {{ fold }}(spelling)
