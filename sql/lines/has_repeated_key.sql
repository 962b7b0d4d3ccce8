{# In: rows, with their `key` columns. Out: whether some key is on more than one row. #}
SELECT count(*) > 0
FROM (
    SELECT 1
    FROM {{ rows }}
    WHERE {% for name in key %}{{ " AND " if not loop.first }}{{ name | identifier }} IS NOT NULL{% endfor %}

    GROUP BY {{ key | map("identifier") | join(", ") }}
    HAVING count(*) > 1
)
