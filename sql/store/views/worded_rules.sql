{# In: as for named_rules, where each of `rule_rows` has a rank and a log_p.
   Out: those rules, each with a sentence that says it. #}
{% macro in_words(labels) -%}
CASE WHEN len({{ labels }}) > 1 THEN list_aggregate({{ labels }}[:-2], 'string_agg', ', ') || ' and ' ELSE '' END || {{ labels }}[-1]
{%- endmacro %}
{% macro percent(share) -%}
CASE
    WHEN {{ share }} < 0.001 THEN printf('%.2g%%', 100 * {{ share }})
    WHEN {{ share }} < 0.1 OR ({{ share }} > 0.99 AND {{ share }} < 1) THEN printf('%.1f%%', 100 * {{ share }})
    ELSE printf('%.0f%%', 100 * {{ share }})
END
{%- endmacro %}
SELECT
    job,
    run_id,
    segment,
    rank,
    {{ percent("confidence") }} || ' of the ' || format('{:,}', antecedent_count) || ' baskets with '
        || {{ in_words("antecedent_labels") }} || ' also have ' || {{ in_words("consequent_labels") }}
        || ', against ' || {{ percent("consequent_support") }} || ' of all baskets'
        || CASE WHEN segment = '' THEN '' ELSE ' in ' || coalesce(segment, 'the NULL segment') END || '.' AS summary,
    * EXCLUDE (job, run_id, segment, rank)
FROM ({% with has_log_p = true %}{% include "store/views/named_rules.sql" %}{% endwith %})
