{# What the store's two table macros, `recommend` and `recommend_carts`, share.

   A table macro, unlike a view, looks for tables where its caller does, so its parameter `schema`
   says where they are in a store that is attached under another name. #}
{% from "recommending/scoring/recommend.sql" import recommend %}
{% import "store/macros/runs.sql" as runs %}

{# This stands for the schema until the macro is called. #}
{% set placeholder = "<schema>." %}

{# In: the macro's `name` and `first_parameter`; `given_lines`, a query that makes the columns cart,
   item and of_customer of that parameter; and the `columns` to return.
   Out: all that follows CREATE MACRO. #}
{% macro definition(name, first_parameter, given_lines, columns) %}
{{ name }}({{ first_parameter }}, top := 5, job := NULL, run := NULL, segment := '', schema := 'ruleduck',
    customer := NULL, never_offer := NULL, no_filler := false) AS TABLE
WITH
    given_lines AS ({{ given_lines }}),
    given_options AS (
        SELECT
            job::VARCHAR AS of_job, run::BIGINT AS of_run, segment::VARCHAR AS of_segment, top::INTEGER AS most,
            customer IS NOT NULL AS has_customer, never_offer::VARCHAR[] AS blocked, no_filler::BOOLEAN AS lacks_filler
    )
SELECT {{ columns }}
{# The body is text, since DuckDB before 1.4 forgets MATERIALIZED in a stored query, and then plans for
   minutes. The schema goes into that text, as a table that reached it as a CTE would be copied with
   all its runs. #}
FROM query(replace($body${{ recommend(
    placeholder,
    run=chosen_run(placeholder),
    lines="SELECT cart, item, of_customer AS customer, of_segment AS segment FROM given_lines, given_options",
    top="(SELECT most FROM given_options)",
    never_offer="(SELECT blocked FROM given_options)",
    no_filler="(SELECT lacks_filler FROM given_options)"
) }}$body$, '{{ placeholder }}', schema || '.'))
ORDER BY cart ASC, rank ASC
{% endmacro %}

{# Out: the id, the kind and the settings of the one run that `given_options` mean, or else an
   error. Of the runs that they allow, those of `offers` come before those of `mine`. #}
{% macro chosen_run(prefix) -%}
SELECT
    CASE
        WHEN count(*) = 0 THEN error('the store has no such mining run, and none of offers; see ruleduck.runs')
        WHEN count(*) > 1 THEN error('the store has several jobs; give job := one of ' || string_agg(each_run.job, ', '))
        WHEN NOT coalesce(min(most) >= 1, false) THEN error('top must be 1 or more')
        WHEN min(n_baskets) = 0 THEN error('run ' || min(run_id) || ' has no baskets; give run := another from ruleduck.runs')
        WHEN min(run_id) NOT IN (
            SELECT run_id FROM {{ prefix }}segments AS part, given_options
            WHERE part.segment COLLATE "binary" IS NOT DISTINCT FROM of_segment
        ) THEN error('the run has no such segment; give segment := one from ruleduck.segments')
        WHEN bool_or(has_customer AND NOT (kind = 'offers' AND {{ runs.has_setting("customer") }}))
            THEN error('the run has no histories; run `ruleduck offers` with --customer')
        ELSE min(run_id)
    END AS run_id,
    first(kind) AS kind,
    first(settings) AS settings
FROM (
    SELECT *
    FROM {{ prefix }}runs AS any_run, given_options
    WHERE kind IN ('offers', 'mine') AND {{ runs.is_good() }}
        AND any_run.job COLLATE "binary" = coalesce(of_job, any_run.job)
        AND coalesce(run_id = of_run, {{ runs.is_latest(prefix) }})
    QUALIFY kind = 'offers' OR NOT bool_or(kind = 'offers') OVER ()
) AS each_run
{%- endmacro %}
