{# In: `pairs` of receipts that are the same sales, and the old lines that are `missing` from the
   new holder. Out: a row for each of those lines, with its verdict: goes, stays or doubtful.

   A line inside the new holder's stretch of sales was removed or voided, and goes. One outside it
   stays if the file `has_moved_on`. Otherwise the file may have been cut short. #}
WITH
    days AS (
        SELECT
            day,
            count(DISTINCT unit) FILTER (WHERE is_voided AND place = 'inside') AS n_voided,
            bool_or(place = 'outside') AS is_partial
        FROM {{ missing }}
        GROUP BY day
    ),
    restated AS (
        SELECT day, sum({{ "n_new_lines" if is_by_day else "is_shared::INTEGER" }}) AS n_restated
        FROM {{ pairs }}
        GROUP BY day
    )
SELECT
    id,
    CASE
        WHEN place = 'outside' AND (is_earlier OR {{ has_moved_on }}) THEN 'stays'
        {% if not has_moved_on and not is_put_back %}
        {# A receipt at either end that the file has again, less one line, is corrected, unless that
           line is half of the file, or a window may have lost it to make room for another. #}
        WHEN place != 'inside' AND NOT is_earlier AND is_shared
            AND (SELECT count(*) = 1 FROM {{ missing }} WHERE place != 'inside' AND NOT is_earlier)
            AND (SELECT sum(n_new_lines) BETWEEN 2 AND sum(n_latest_lines) - 1 FROM {{ pairs }})
            THEN 'goes'
        {% endif %}
        WHEN place != 'inside' THEN 'doubtful'
        WHEN NOT is_voided THEN 'goes'
        WHEN n_voided = 1 AND n_restated > 0 THEN 'goes'
        {# Many gaps, or gaps in a day that is only partly there, suggest an extract. #}
        WHEN is_partial OR n_voided > n_restated * {{ most_voided }} THEN 'doubtful'
        ELSE 'goes'
    END AS verdict
FROM {{ missing }}
JOIN days USING (day)
JOIN restated USING (day)
