{# A row for each item of each rule in the view `rules`, or in the given `rules`, for tools without list types. #}
{% set latest = "WHERE run_id IN (SELECT run_id FROM latest_runs)" %}
{% set prefix, untested, all_named = "", true, true %}
{% set rule_rows = "(FROM stored_rules " ~ latest ~ ")" %}
{% set itemset_rows = "(FROM stored_itemsets " ~ latest ~ ")" %}
SELECT
    job, run_id, segment, rule_id,
    unnest(list_concat(
        list_resize([]::VARCHAR[], len(antecedent), 'antecedent'),
        list_resize([]::VARCHAR[], len(consequent), 'consequent')
    )) AS side,
    unnest(list_concat(antecedent, consequent)) AS item,
    unnest(list_concat(antecedent_labels, consequent_labels)) AS label
FROM {% if rules is defined %}{{ rules }}{% else %}({% include "store/views/named_rules.sql" %}){% endif %}
