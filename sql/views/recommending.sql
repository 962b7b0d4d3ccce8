{# The parameters and the body that the two macros share. `given` selects their cart and item.

   A macro, unlike a view, looks for tables where its caller does, so `schema` says where they are
   in a store that is attached under another name. #}
{% macro definition(given) %}
top := 5, job := NULL, run := NULL, segment := '', schema := 'ruleduck') AS TABLE
WITH
    given_lines AS ({{ given }}),
    given_options AS (SELECT job::VARCHAR AS of_job, run::BIGINT AS of_run, segment::VARCHAR AS of_segment, top::INTEGER AS most),
    {% for table in ("runs", "latest_runs", "segments", "stored_ancestors", "stored_items", "stored_itemsets", "stored_rules") %}
    ruleduck_{{ table }} AS NOT MATERIALIZED (FROM query_table(schema || '.{{ table }}')){{ "," if not loop.last }}
    {% endfor %}
{% set run %}
    SELECT
        CASE
            WHEN count(*) = 0 THEN error('the store has no such mining run; see ruleduck.runs')
            WHEN count(*) > 1 THEN error('the store has several jobs; give job := one of ' || string_agg(each_run.job, ', '))
            WHEN NOT coalesce(min(most) >= 1, false) THEN error('top must be 1 or more')
            WHEN min(run_id) NOT IN (
                SELECT run_id FROM ruleduck_segments AS part, given_options
                WHERE part.segment COLLATE "binary" IS NOT DISTINCT FROM of_segment
            ) THEN error('the run has no such segment; give segment := one from ruleduck.segments')
            ELSE min(run_id)
        END AS run_id,
        first(settings) AS settings
    FROM ruleduck_runs AS each_run, given_options
    WHERE kind = 'mine' AND status = 'succeeded'
        AND each_run.job COLLATE "binary" = coalesce(of_job, each_run.job)
        AND coalesce(run_id = of_run, run_id IN (SELECT run_id FROM ruleduck_latest_runs))
{% endset %}
{% set prefix, top = "ruleduck_", "(SELECT most FROM given_options)" %}
{% set lines = "SELECT given_lines.*, of_segment AS segment FROM given_lines, given_options" %}
{{ caller() }}
{# As text, since DuckDB before 1.4 forgets MATERIALIZED in a stored query, and then plans for minutes. #}
FROM query($body${% include "recommending/recommend.sql" %}$body$)
ORDER BY cart ASC, rank ASC
{% endmacro %}
