{# In: a number for each row. Out: the least, and the tops of ranges with about as many rows each.
   There are no ranges if each value can be an item by itself. #}
SELECT
    if(
        count(DISTINCT value) > {{ bins }},
        list_sort(list_distinct(
            quantile_disc(value, [{% for part in range(1, bins + 1) %}{{ part / bins }}::DOUBLE, {% endfor %}])
        )),
        []
    ) AS tops,
    min(value) AS least
FROM (SELECT CAST({{ number }} AS DOUBLE) AS value FROM {{ rows }})
WHERE isfinite(value)
