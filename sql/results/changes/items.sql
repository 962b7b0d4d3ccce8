{# In: $run_id, $earlier_run_id, the $most rows or NULL, and a `section`.
   Out: a row per item that stopped or started selling between the runs,
   of those that sold enough to be frequent in some segment of either. For the `section` "affected",
   a row per item that seems to have done so, and the `setting` that can explain it.

   An item need not leave a long window to be missed. If all its sales fall in a share of the
   baskets, chance would do that with probability share ^ count. Below one in a million, it has
   gone quiet, or is fresh. It is reported when that becomes so. #}
{% from "store/macros/definitions.sql" import definitions, tables_of_definitions %}
{% import "store/macros/causes.sql" as causes %}
{% set log_of_too_unlikely = "ln(1e-6)" %}
WITH
    {% for table in tables_of_definitions %}
    few_{{ table }} AS (FROM {{ schema }}.{{ table }} WHERE run_id IN ($run_id, $earlier_run_id)),
    {% endfor %}
    {# The store has ids only for items that were frequent, so all that sold get their own here. #}
    few_stored_items AS MATERIALIZED (
        SELECT row_number() OVER () AS item_id, *
        FROM (SELECT DISTINCT item COLLATE "binary" AS item, label COLLATE "binary" AS label FROM few_item_counts)
    ),
    definitions AS MATERIALIZED ({{ definitions("few_", among="") }}),
    {# One row, with how the two runs differ. #}
    pair AS (
        SELECT
            earlier.as_of AS earlier_as_of,
            run.window_start,
            earlier.window_start AS earlier_window_start,
            {# Where each window would have begun, had it been as long as the other. #}
            coalesce(run.as_of - CAST(earlier.as_of - earlier.window_start AS INTEGER), DATE '-infinity') AS usual_start,
            coalesce(earlier.as_of - CAST(run.as_of - run.window_start AS INTEGER), DATE '-infinity') AS usual_earlier_start,
            {{ causes.differing_settings() }}
        FROM definitions AS run, definitions AS earlier
        WHERE run.run_id = $run_id AND earlier.run_id = $earlier_run_id
    ),
    {# A row for each run and day, with the share of the run's baskets `until` and `since` that day. #}
    shares AS (
        SELECT
            run_id,
            day,
            sum(n_baskets) OVER (PARTITION BY run_id ORDER BY day ASC)::DOUBLE / total AS until,
            sum(n_baskets) OVER (PARTITION BY run_id ORDER BY day DESC)::DOUBLE / total AS since
        FROM (SELECT *, sum(n_baskets) OVER (PARTITION BY run_id) AS total FROM {{ schema }}.days)
    ),
    {# A row for each run and item that it sold. #}
    states AS (
        SELECT
            sold.* REPLACE (item COLLATE "binary" AS item),
            count >= least_count AS is_frequent,
            coalesce(count * ln(last.until) <= {{ log_of_too_unlikely }}, false) AS is_quiet,
            coalesce(count * ln(first.since) <= {{ log_of_too_unlikely }}, false) AND is_frequent AS is_fresh
        FROM few_item_counts AS sold
        JOIN (
            SELECT run_id, min(min_count) AS least_count FROM {{ schema }}.segments WHERE NOT is_too_small GROUP BY run_id
        ) AS bar ON bar.run_id = sold.run_id
        LEFT JOIN shares AS first ON first.run_id = sold.run_id AND first.day = first_day
        LEFT JOIN shares AS last ON last.run_id = sold.run_id AND last.day = last_day
    ),
    {# A row for each item that stopped or started, going by how it is `now` and how it `was`. #}
    moved AS (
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
            coalesce(now.last_day, was.last_day) AS last_day,
            {# A run's own days show a silence or a start, whatever its settings. They are in doubt
               only where the two runs disagree about the same days, and then one run is `lacking` sales. #}
            CASE
                WHEN now.item IS NULL OR (now.is_quiet AND now.last_day < was.last_day) THEN 'later'
                WHEN was.item IS NULL AND NOT (now.is_fresh AND coalesce(now.first_day > earlier_as_of, false)) THEN 'earlier'
                WHEN detail = 'resumed' AND now.last_day <= earlier_as_of THEN 'earlier'
            END AS lacking,
            pair.*
        FROM (FROM states WHERE run_id = $run_id) AS now
        FULL JOIN (FROM states WHERE run_id = $earlier_run_id) AS was ON was.item = now.item
        CROSS JOIN pair
        WHERE change IS NOT NULL AND (now.is_frequent OR was.is_frequent)
    ),
    {# A setting of the run that lacks the sales may explain them, and so may its shorter window. #}
    explained AS (
        SELECT
            *,
            CASE lacking
                WHEN 'later' THEN coalesce(
                    {{ causes.cause("[item]", "ids", gap="earlier_count - count", sides=[""]) }},
                    CASE WHEN last_day >= usual_start AND last_day < window_start THEN 'window' END
                )
                WHEN 'earlier' THEN coalesce(
                    {{ causes.cause("[item]", "ids", gap="count - earlier_count", sides=["earlier_"]) }},
                    CASE WHEN first_day >= usual_earlier_start AND first_day < earlier_window_start THEN 'window' END
                )
            END AS setting
        FROM moved
        JOIN (SELECT item, list(item_id) AS ids FROM few_stored_items GROUP BY item) USING (item)
    )
{% if section == "affected" %}
SELECT
    CASE lacking WHEN 'later' THEN 'removed' ELSE 'added' END AS change,
    setting,
    item,
    label,
    nullif(earlier_count, 0) AS earlier_count,
    nullif(count, 0) AS count
{% else %}
SELECT change, detail, item, label, earlier_count, count, first_day, last_day
{% endif %}
FROM explained
WHERE {{ "setting IS NOT NULL" if section == "affected" else "setting IS NULL" }}
    {# A run without a fingerprint did not count its items. #}
    AND NOT EXISTS (FROM few_runs WHERE fingerprint IS NULL)
ORDER BY 1 DESC, greatest(explained.count, explained.earlier_count) DESC, item ASC
LIMIT $most
