{# In: the judged lines. Out: a row per reason, with the rows and baskets that it removed. #}
SELECT
    left_out AS reason,
    CAST(sum(n_rows) AS BIGINT) AS n_rows,
    count(*) FILTER (WHERE left_out IN ('returns', 'too_large')) AS n_baskets,
    count(*) FILTER (WHERE left_out NOT IN ('returns', 'too_large')) AS n_changed_baskets
FROM (
    SELECT left_out, count(*) AS n_rows
    FROM {{ judged }}
    WHERE left_out IS NOT NULL
        {% for column in key if column != "segment" %}
        AND {{ column }} IS NOT NULL
        {% endfor %}
    GROUP BY left_out, {{ key | join(", ") }}
)
GROUP BY left_out
ORDER BY left_out
