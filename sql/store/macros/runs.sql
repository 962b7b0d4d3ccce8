{# Which runs count, and in what order.

   Every macro in this folder that reads the store takes a `prefix`, which it puts before each
   table's name. A view gives "", and a reader gives the schema and a dot. A reader that needs only a
   few rows selects them as `few_runs`, `few_segments` and so on, and gives "few_".
   `among` is always a WHERE clause that admits some runs, or "" for all of them. #}

{# A row of `runs` is good if it has results of its own: it neither failed nor was skipped. #}
{% macro is_good() -%}
status = 'succeeded'
{%- endmacro %}

{% macro is_latest(prefix="") -%}
run_id IN (SELECT run_id FROM {{ prefix }}latest_runs)
{%- endmacro %}

{# A run keeps only the settings that were given. This reads the column `settings`. #}
{% macro has_setting(name) -%}
list_contains(json_keys(settings), '{{ name }}')
{%- endmacro %}

{# Out: a row for each good run, with its `place` in its job and kind, where 1 is the latest.
   A later `as_of` comes first, so a backfill displaces nothing. A run without a date starts a new
   era, which comes before the rest. #}
{% macro places(prefix) -%}
SELECT
    *,
    row_number() OVER (
        PARTITION BY job COLLATE "binary", kind ORDER BY era DESC, as_of DESC NULLS LAST, run_id DESC
    ) AS place
FROM (
    SELECT
        *,
        count(CASE WHEN as_of IS NULL THEN 1 END)
            OVER (PARTITION BY job COLLATE "binary", kind ORDER BY run_id ASC) AS era
    FROM {{ prefix }}runs
    WHERE {{ is_good() }}
)
{%- endmacro %}

{# Out: the rows that some runs have in a table, fit to stand in a FROM clause. Each scan is
   filtered by itself, so that the other runs cost nothing. #}
{% macro rows(prefix, table, among) -%}
(FROM {{ prefix }}{{ table }} {{ among }})
{%- endmacro %}
