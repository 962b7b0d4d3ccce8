{# In: the table ruleduck_counts, with what the measures follow from. Out: its rows, with them. #}
{% import "views/measures.sql" as measures %}
SELECT * EXCLUDE (best_general_confidence, n_items, n_segments, size, log_p, log_adjusted_p)
FROM ({{ measures.tested("(" ~ measures.measured("ruleduck_counts") ~ ")") }})
ORDER BY place ASC
