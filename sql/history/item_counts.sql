{# In: the `items` with their counts and days, and any labels. Out: the rows of `item_counts`. #}
SELECT
    item,
    {{ "item" if lines.labels is none else "coalesce(label, item)" }} AS label,
    count,
    first_day,
    last_day
FROM {{ items }}
{{ "LEFT JOIN ruleduck_labels USING (item)" if lines.labels is not none }}
