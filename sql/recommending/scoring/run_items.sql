{# The first stage. Out: `run_items`, with a row for each item in each segment of the run; and
   `offerable`, with those that may be offered. #}
{% from "recommending/scoring/blocking.sql" import is_allowed %}
{% from "recommending/scoring/chosen_run.sql" import ignores_case, in_run %}

{% macro run_items(prefix, never_offer, kinds) -%}
    run_segments AS MATERIALIZED (SELECT segment_id, segment, n_baskets FROM {{ prefix }}segments WHERE {{ in_run }}),
    run_items AS MATERIALIZED ({{ stored(prefix, in_run, kinds) }}),
    offerable AS MATERIALIZED (
        SELECT *
        FROM run_items
        JOIN run_segments USING (segment_id)
        WHERE may_be_offered AND {{ is_allowed("run_items", never_offer, ignores_case) }}
    )
{%- endmacro %}

{# The items of the run that the condition `of_run` admits, which is of one of some `kinds`. #}
{% macro stored(prefix, of_run, kinds) -%}
    {% if "offers" in kinds %}
        SELECT * EXCLUDE (run_id) FROM {{ prefix }}stored_offer_items WHERE {{ of_run }}
    {% endif %}
    {{ "UNION ALL BY NAME" if kinds | length > 1 }}
    {% if "mine" in kinds %}
        SELECT segment_id, item_id, item, label, categories, count,
            item COLLATE "binary" NOT IN (SELECT item FROM {{ prefix }}stored_context_items WHERE {{ of_run }}) AS may_be_offered
        FROM (
            SELECT segment_id, item_ids[1] AS item_id, count
            FROM {{ prefix }}stored_itemsets
            WHERE {{ of_run }} AND len(item_ids) = 1
        )
        JOIN {{ prefix }}stored_items USING (item_id)
        LEFT JOIN (
            SELECT item COLLATE "binary" AS member, list(ancestor) AS categories
            FROM {{ prefix }}stored_ancestors
            WHERE {{ of_run }}
            GROUP BY member
        ) ON member = item
    {% endif %}
{%- endmacro %}
