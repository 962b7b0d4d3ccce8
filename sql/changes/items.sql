{# In: $run_id and $earlier_run_id. Out: a row per item that stopped or started selling between them,
   of those that sold enough to be frequent in some segment of either.

   An item need not leave a long window to be missed. If all its sales fall in a share of the
   baskets, chance would do that with probability share ^ count. Below one in a million, it has
   gone quiet, or is fresh. It is reported when that becomes so. #}
WITH
    shares AS (
        SELECT
            run_id,
            day,
            sum(n_baskets) OVER (PARTITION BY run_id ORDER BY day ASC)::DOUBLE / total AS until,
            sum(n_baskets) OVER (PARTITION BY run_id ORDER BY day DESC)::DOUBLE / total AS since
        FROM (SELECT *, sum(n_baskets) OVER (PARTITION BY run_id) AS total FROM {{ schema }}.days)
    ),
    states AS (
        SELECT
            sold.* REPLACE (item COLLATE "binary" AS item),
            count >= least_count AS is_frequent,
            coalesce(count * ln(last.until) <= ln(1e-6), false) AS is_quiet,
            coalesce(count * ln(first.since) <= ln(1e-6), false) AND is_frequent AS is_fresh
        FROM {{ schema }}.item_counts AS sold
        JOIN (
            SELECT run_id, min(min_count) AS least_count FROM {{ schema }}.segments WHERE NOT is_too_small GROUP BY run_id
        ) AS bar ON bar.run_id = sold.run_id
        LEFT JOIN shares AS first ON first.run_id = sold.run_id AND first.day = first_day
        LEFT JOIN shares AS last ON last.run_id = sold.run_id AND last.day = last_day
        WHERE sold.run_id IN ($run_id, $earlier_run_id)
    )
SELECT
    CASE
        WHEN now.item IS NULL THEN CASE WHEN NOT was.is_quiet THEN 'stopped' END
        WHEN now.is_quiet THEN CASE WHEN was.is_quiet IS NOT true OR now.last_day > was.last_day THEN 'stopped' END
        WHEN was.item IS NULL OR (was.is_quiet AND now.last_day > was.last_day) THEN 'started'
        WHEN now.is_fresh AND NOT was.is_fresh AND now.first_day = was.first_day THEN 'started'
    END AS change,
    CASE
        WHEN change = 'stopped' THEN CASE WHEN now.item IS NULL THEN 'gone' ELSE 'quiet' END
        WHEN was.is_quiet AND now.last_day > was.last_day THEN 'resumed'
        ELSE 'new'
    END AS detail,
    coalesce(now.item, was.item) AS item,
    coalesce(now.label, was.label) AS label,
    coalesce(was.count, 0) AS earlier_count,
    coalesce(now.count, 0) AS count,
    coalesce(now.first_day, was.first_day) AS first_day,
    coalesce(now.last_day, was.last_day) AS last_day
FROM (FROM states WHERE run_id = $run_id) AS now
FULL JOIN (FROM states WHERE run_id = $earlier_run_id) AS was ON was.item = now.item
WHERE change IS NOT NULL AND (now.is_frequent OR was.is_frequent)
    AND NOT EXISTS (FROM {{ schema }}.runs WHERE run_id IN ($run_id, $earlier_run_id) AND fingerprint IS NULL)
ORDER BY change DESC, greatest(now.count, was.count) DESC, 3 ASC
LIMIT $most
