{# In: `pairs` of receipts that are the same sales, and their `differing` lines.
   Out: a row for each old line that the `new` holder lacks, with its place: inside the stretch of
   sales that the new holder covers, outside it, or unclear.

   A line is inside if the new holder has lines on both sides of it. That must hold both by time and
   receipt number, and by place in the file, since either order may say nothing. #}
WITH
    {# Where each store's new lines begin and end, by time and number. Shorter numbers are lower. #}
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
    {# The lines that both holders have. Of equal lines, any may be the one that is missing, so
       only the last copies can begin the overlap, and only the first ones can end it. #}
    anchors AS (
        SELECT shop, first_id, last_id, first_new_id, last_new_id, n_latest_lines = 0 AS is_earlier
        FROM {{ pairs }}
        WHERE is_alike
        UNION ALL
        SELECT
            shop,
            if(copy > n_copies - n_new_copies, id, NULL) AS first_id,
            if(copy <= n_new_copies, id, NULL) AS last_id,
            first_new_id,
            last_new_id,
            is_earlier
        FROM {{ differing }}
        WHERE n_new_copies > 0
    ),
    {# Where each store's overlap begins and ends, by place among the old rows and the new. #}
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
    beyond AS (
        SELECT
            shop,
            count(*) FILTER (WHERE coalesce(id < first_new_id, true)) AS n_before,
            count(*) FILTER (WHERE id > last_new_id) AS n_after
        FROM {{ lines }}
        LEFT JOIN ends USING (shop)
        WHERE holder = {{ new }}
        GROUP BY shop
    ),
    lacking AS (
        SELECT
            line.id,
            line.day,
            line.shop,
            line.is_earlier,
            pair.is_shared,
            {# What is voided as one is a receipt, or a line where a whole day is one receipt. #}
            {% if is_by_day %}
            line.id AS unit,
            true AS is_voided,
            {% else %}
            line.receipt AS unit,
            NOT pair.is_shared AS is_voided,
            {% endif %}
            {# The file's last content lacked this line already, and it stayed then. #}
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
        JOIN beyond ON beyond.shop = line.shop
        LEFT JOIN ends ON ends.shop = line.shop
        {# Of equal lines, the first copies are missing at the overlap's start, and else the last. #}
        WHERE CASE
            WHEN first_copy_id < ends.first_id THEN copy <= n_copies - n_new_copies
            ELSE copy > n_new_copies
        END
    )
SELECT
    id,
    day,
    unit,
    is_earlier,
    is_shared,
    is_voided,
    CASE
        WHEN is_left_over OR NOT is_in_span THEN 'outside'
        WHEN side IS NULL THEN 'inside'
        {# It is beyond the overlap by place alone, and so is inside if it may have been corrected. #}
        WHEN count(*) FILTER (WHERE is_in_span AND NOT is_left_over) OVER same_side <= n_corrections
            THEN 'inside'
        WHEN n_corrections = 0 AND is_on_outer_day THEN 'outside'
        ELSE 'unclear'
    END AS place
FROM lacking
WINDOW same_side AS (PARTITION BY shop, side)
