{# In: `pairs` of receipts and their `differing` lines. Out: one row, with the fields of `Evidence`. #}
WITH
    {# Of the receipts that are not alike, the lines that recur are counted one by one. #}
    shared AS (
        SELECT *, if(is_alike, n_lines, n_recurring) AS n_matched
        FROM {{ pairs }}
        LEFT JOIN (
            SELECT receipt, count(*) FILTER (WHERE copy <= n_new_copies) AS n_recurring
            FROM {{ differing }}
            GROUP BY receipt
        ) USING (receipt)
        WHERE is_shared
    ),
    new_side AS (
        SELECT
            count(*) AS n_receipts,
            min(first_id) AS first_id,
            max(last_id) AS last_id,
            min(first_moment) AS first_moment,
            max(last_moment) AS last_moment
        FROM {{ receipts }}
        WHERE holder = {{ new }}
    ),
    old_side AS (
        SELECT
            min(first_id) AS first_id,
            max(last_id) AS last_id,
            min(first_moment) AS first_moment,
            max(last_moment) AS last_moment,
            count(*) AS n_receipts,
            sum(n_latest_lines) AS n_latest_lines
        FROM {{ pairs }}
    )
SELECT
    count(*) AS n_shared,
    count(*) FILTER (WHERE is_alike) AS n_alike,
    count(*) FILTER (WHERE is_alike AND is_simultaneous) AS n_alike_at_once,
    count(*) FILTER (WHERE is_same) AS n_same,
    count(*) FILTER (
        WHERE NOT is_alike AND is_simultaneous AND n_matched = least(n_lines, n_new_lines)
    ) AS n_cut,
    any_value(new_side.n_receipts) - count(*) AS n_new_only,
    sum(n_lines)::BIGINT AS n_old_lines,
    sum(n_new_lines)::BIGINT AS n_new_lines,
    sum(n_matched)::BIGINT AS n_matched_lines,
    any_value(old_side.n_latest_lines)::BIGINT AS n_latest_lines,
    any_value(
        old_side.last_moment < new_side.first_moment OR new_side.last_moment < old_side.first_moment
    ) AS is_at_other_times,
    bool_and(
        old_side.n_receipts > 1 AND (
            (shared.last_id = old_side.last_id AND first_new_id = new_side.first_id)
            OR (shared.first_id = old_side.first_id AND last_new_id = new_side.last_id)
        )
    ) AS is_seam,
    bool_or(last_new_id = new_side.last_id AND NOT is_same AND n_new_lines <= n_lines) AS has_changed_end
FROM shared, new_side, old_side
