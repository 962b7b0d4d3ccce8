{# The parameters and the body that the two macros share. `given` selects their cart and item.

   A macro, unlike a view, looks for tables where its caller does, so `schema` says where they are
   in a store that is attached under another name. #}
{% macro definition(given) %}
top := 5, job := NULL, run := NULL, segment := '', schema := 'ruleduck') AS TABLE
WITH
    given_lines AS ({{ given }}),
    given_options AS (SELECT job::VARCHAR AS of_job, run::BIGINT AS of_run, segment::VARCHAR AS of_segment, top::INTEGER AS most)
{% set prefix, top = "<schema>.", "(SELECT most FROM given_options)" %}
{% set run %}
    SELECT
        CASE
            WHEN count(*) = 0 THEN error('the store has no such mining run; see ruleduck.runs')
            WHEN count(*) > 1 THEN error('the store has several jobs; give job := one of ' || string_agg(each_run.job, ', '))
            WHEN NOT coalesce(min(most) >= 1, false) THEN error('top must be 1 or more')
            WHEN min(n_baskets) = 0 THEN error('run ' || min(run_id) || ' has no baskets; give run := another from ruleduck.runs')
            WHEN min(run_id) NOT IN (
                SELECT run_id FROM {{ prefix }}segments AS part, given_options
                WHERE part.segment COLLATE "binary" IS NOT DISTINCT FROM of_segment
            ) THEN error('the run has no such segment; give segment := one from ruleduck.segments')
            ELSE min(run_id)
        END AS run_id,
        first(settings) AS settings
    FROM {{ prefix }}runs AS each_run, given_options
    WHERE kind = 'mine' AND status = 'succeeded'
        AND each_run.job COLLATE "binary" = coalesce(of_job, each_run.job)
        AND coalesce(run_id = of_run, run_id IN (SELECT run_id FROM {{ prefix }}latest_runs))
{% endset %}
{% set lines = "SELECT given_lines.*, of_segment AS segment FROM given_lines, given_options" %}
{{ caller() }}
{# As text, since DuckDB before 1.4 forgets MATERIALIZED in a stored query, and then plans for minutes.
   The schema goes into that text, as a table that reached it as a CTE would be copied with all its runs. #}
FROM query(replace($body${% include "recommending/recommend.sql" %}$body$, '{{ prefix }}', schema || '.'))
ORDER BY cart ASC, rank ASC
{% endmacro %}
