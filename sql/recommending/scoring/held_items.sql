{# The second stage. Out: `numbered_carts`, with a row for each cart of a segment that the run has;
   and `held`, with a row for each of their items that it knows.
   A cart's `depth` is how far down a list it may have to look for `top` items that it lacks. #}
{% from "recommending/customer_key.sql" import customer_key %}
{% from "recommending/scoring/blocking.sql" import spelling %}
{% from "recommending/scoring/chosen_run.sql" import ignores_case, in_run %}

{% macro spelled(text) -%}
{{ spelling(text, ignores_case) }}
{%- endmacro %}

{% macro held_items(prefix, lines, top) -%}
    {# A name is an item's value, or else its label. #}
    spelled_lines AS MATERIALIZED (
        SELECT cart, segment_name, customer, coalesce(of_value, name) COLLATE "binary" AS spelling
        FROM (
            SELECT line.cart, line.segment AS segment_name, line.customer, {{ spelled("line.item") }} AS name
            FROM ({{ lines }}) AS line
        )
        LEFT JOIN (
            SELECT DISTINCT {{ spelled("label") }} AS name, {{ spelled("item") }} AS of_value
            FROM run_items
            ANTI JOIN (SELECT {{ spelled("item") }} AS taken FROM run_items) ON taken = {{ spelled("label") }}
        ) USING (name)
    ),
    {# A cart also holds the groups of its items. #}
    cart_lines AS MATERIALIZED (
        SELECT DISTINCT cart, part.segment_id, customer, item_id
        FROM (
            FROM spelled_lines
            UNION ALL
            SELECT cart, segment_name, customer, {{ spelled("ancestor") }}
            FROM spelled_lines
            JOIN (SELECT {{ spelled("item") }} AS spelling, ancestor FROM {{ prefix }}stored_ancestors WHERE {{ in_run }}) USING (spelling)
        ) AS line
        JOIN run_segments AS part ON part.segment COLLATE "binary" IS NOT DISTINCT FROM segment_name
        LEFT JOIN (SELECT segment_id, item_id, {{ spelled("item") }} AS spelling FROM run_items) AS known
            ON known.segment_id = part.segment_id AND known.spelling = line.spelling
    ),
    numbered_carts AS MATERIALIZED (
        SELECT
            cart, segment_id, {{ customer_key("min(customer)") }} AS customer, count(item_id) + {{ top }} AS depth,
            count(item_id) > 0 AS has_items,
            row_number() OVER (ORDER BY cart ASC, segment_id ASC)::INTEGER AS cart_id
        FROM cart_lines
        GROUP BY cart, segment_id
    ),
    held AS MATERIALIZED (
        SELECT DISTINCT cart_id, segment_id, item_id
        FROM cart_lines
        JOIN numbered_carts USING (cart, segment_id)
        WHERE item_id IS NOT NULL
    )
{%- endmacro %}
