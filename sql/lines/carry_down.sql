{# In: rows in their own order, of which only a basket's first has its `key`.
   Out: the columns in `names`. Where one that is `carried` is blank, it has that first row's value. #}
SELECT
    {% for name in names %}
    {% set column = name | identifier %}
    {% if name in carried %}
    coalesce({{ column }}, first({{ column }}) OVER (PARTITION BY ruleduck_basket ORDER BY ruleduck_line)) AS {{ column }},
    {% else %}
    {{ column }},
    {% endif %}
    {% endfor %}
FROM (
    SELECT
        *,
        count(*) FILTER (
            WHERE {% for name in key %}{{ " AND " if not loop.first }}{{ name | identifier }} IS NOT NULL{% endfor %}

        ) OVER (ORDER BY ruleduck_line) AS ruleduck_basket
    FROM (SELECT *, rowid AS ruleduck_line FROM {{ rows }})
)
