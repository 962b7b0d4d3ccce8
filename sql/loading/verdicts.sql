{# In: `pairs` of receipts that are the same sales, and their `differing` lines.
   Out: a row for each old line that the new holder lacks, with its verdict: goes, stays or doubtful.

   Such a line goes if the new holder has lines on both sides of it. That must hold both by time and
   receipt number, and by place in the file, since either order may say nothing. #}
WITH
    {# Where each store's new lines begin and end. #}
    spans AS (
        SELECT
            shop,
            min((first_moment, length(basket), basket)) AS low,
            max((last_moment, length(basket), basket)) AS high,
            min(first_moment)::DATE AS first_day,
            max(last_moment)::DATE AS last_day
        FROM {{ receipts }}
        WHERE holder = {{ new }}
        GROUP BY shop
    ),
    {# The lines that both have. Of equal lines, any may be the one that is missing. #}
    anchors AS (
        SELECT shop, first_id, last_id, first_new_id, last_new_id, n_latest_lines = 0 AS is_earlier
        FROM {{ pairs }}
        WHERE is_alike
        UNION ALL
        SELECT
            shop,
            if(copy > n_copies - n_new_copies, id, NULL),
            if(copy <= n_new_copies, id, NULL),
            first_new_id,
            last_new_id,
            is_earlier
        FROM {{ differing }}
        WHERE n_new_copies > 0
    ),
    ends AS (
        SELECT
            shop,
            min(first_id) AS first_id,
            max(last_id) AS last_id,
            min(first_new_id) AS first_new_id,
            max(last_new_id) AS last_new_id,
            NOT bool_or(is_earlier) AS has_only_latest
        FROM anchors
        GROUP BY shop
    ),
    {# New lines beyond those ends may be the corrections of as many old ones. #}
    room AS (
        SELECT
            shop,
            count(*) FILTER (WHERE coalesce(id < first_new_id, true)) AS n_before,
            count(*) FILTER (WHERE id > last_new_id) AS n_after
        FROM {{ lines }}
        LEFT JOIN ends USING (shop)
        WHERE holder = {{ new }}
        GROUP BY shop
    ),
    missing AS (
        SELECT
            line.id,
            line.shop,
            line.day,
            line.is_earlier,
            {{ "line.id" if is_by_day else "line.receipt" }} AS unit,
            {{ "true" if is_by_day else "NOT pair.is_shared" }} AS is_voided,
            pair.is_shared,
            line.is_earlier AND coalesce(ends.has_only_latest, NOT pair.is_shared) AS is_left_over,
            (line.moment, length(line.basket), line.basket) BETWEEN low AND high AS is_in_span,
            line.moment::DATE IN (first_day, last_day) AS is_on_outer_day,
            CASE
                WHEN coalesce(line.id < ends.first_id, true) THEN 'before'
                WHEN line.id > ends.last_id THEN 'after'
            END AS side,
            if(side = 'before', n_before, n_after) AS n_corrections
        FROM {{ differing }} AS line
        JOIN {{ pairs }} AS pair USING (receipt)
        JOIN spans ON spans.shop = line.shop
        JOIN room ON room.shop = line.shop
        LEFT JOIN ends ON ends.shop = line.shop
        WHERE if(first_copy_id < ends.first_id, copy <= n_copies - n_new_copies, copy > n_new_copies)
    ),
    placed AS (
        SELECT
            *,
            CASE
                WHEN is_left_over OR NOT is_in_span THEN 'outside'
                WHEN side IS NULL THEN 'inside'
                WHEN count(*) FILTER (WHERE is_in_span AND NOT is_left_over)
                    OVER (PARTITION BY shop, side) <= n_corrections THEN 'inside'
                WHEN n_corrections = 0 AND is_on_outer_day THEN 'outside'
                ELSE 'unclear'
            END AS place
        FROM missing
    ),
    {# Many gaps, or gaps in a day that is only partly there, suggest an extract and no correction. #}
    days AS (
        SELECT
            day,
            count(DISTINCT unit) FILTER (WHERE is_voided AND place = 'inside') AS n_voided,
            bool_or(place = 'outside') AS is_partial
        FROM placed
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
        WHEN place = 'outside' AND (is_earlier OR {{ "true" if has_moved_on else "false" }}) THEN 'stays'
        {% if not has_moved_on and not is_put_back %}
        {# A receipt at either end that the file has again, less one line, is corrected, unless that
           line is half of the file, or a window may have lost it to make room for another. #}
        WHEN place != 'inside' AND NOT is_earlier AND is_shared
            AND count(*) FILTER (WHERE place != 'inside' AND NOT is_earlier) OVER () = 1
            AND (SELECT sum(n_new_lines) BETWEEN 2 AND sum(n_latest_lines) - 1 FROM {{ pairs }})
            THEN 'goes'
        {% endif %}
        WHEN place != 'inside' THEN 'doubtful'
        WHEN NOT is_voided OR (n_voided = 1 AND n_restated > 0) THEN 'goes'
        WHEN NOT is_partial AND n_voided <= n_restated * {{ most_voided }} THEN 'goes'
        ELSE 'doubtful'
    END AS verdict
FROM placed
JOIN days USING (day)
JOIN restated USING (day)
