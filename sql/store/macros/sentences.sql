{# In: `named_rules`, a query for rows of `rules.named` that each have a rank.
   Out: the same rows, each with a `summary` such as
   "80% of the 1,200 baskets with milk and tea also have sugar, against 12% of all baskets.
   That is 960 baskets, where 210 would be expected." #}
{% macro worded(named_rules) -%}
SELECT
    job,
    run_id,
    segment,
    rank,
    {{ percent("confidence") }}
        || ' of the ' || format('{:,}', antecedent_count) || ' baskets with ' || {{ in_words("antecedent_labels") }}
        || ' also have ' || {{ in_words("consequent_labels") }}
        || ', against ' || {{ percent("consequent_support") }} || ' of all baskets'
        || CASE WHEN segment = '' THEN '' ELSE ' in ' || coalesce(segment, 'the NULL segment') END
        || '. That is ' || format('{:,}', count) || CASE WHEN count = 1 THEN ' basket' ELSE ' baskets' END
        || ', where ' || {{ rounded("expected_count") }} || ' would be expected.' AS summary,
    * EXCLUDE (job, run_id, segment, rank)
FROM ({{ named_rules }})
{%- endmacro %}

{# A list as "a, b and c". #}
{% macro in_words(labels) -%}
CASE
    WHEN len({{ labels }}) > 1 THEN list_aggregate({{ labels }}[:-2], 'string_agg', ', ') || ' and '
    ELSE ''
END || {{ labels }}[-1]
{%- endmacro %}

{# A count that need not be whole, as a table shows it. #}
{% macro rounded(count) -%}
CASE
    WHEN {{ count }} >= 10 THEN format('{:,.0f}', {{ count }})
    WHEN {{ count }} >= 0.01 THEN printf('%.2g', {{ count }})
    ELSE 'under 0.01'
END
{%- endmacro %}

{# A share has more digits near either end, where rounding would make it none or all. #}
{% macro percent(share) -%}
CASE
    WHEN {{ share }} < 0.001 THEN printf('%.2g%%', 100 * {{ share }})
    WHEN {{ share }} < 0.1 OR ({{ share }} > 0.99 AND {{ share }} < 1) THEN printf('%.1f%%', 100 * {{ share }})
    ELSE printf('%.0f%%', 100 * {{ share }})
END
{%- endmacro %}
