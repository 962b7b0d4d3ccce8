{# In: `rule_rows` with the columns of the view `rules`. Out: their rows of the view `rule_items`. #}
{% import "store/macros/rules.sql" as rules %}
{{ rules.one_row_per_item(rule_rows) }}
