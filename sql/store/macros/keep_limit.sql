{# Joins a row with nothing in it. Put it after a LEFT JOIN whose right side a filter can leave empty.
   DuckDB 2.0 then believes that no rows remain, and drops any LIMIT; this hides the number from it.
   It can go once tests/store/test_limit_clause.py passes without it. #}
{% macro keep_limit() -%}
CROSS JOIN (SELECT 1 AS keeps_limit)
{%- endmacro %}
