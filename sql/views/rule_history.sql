{# The rules of every kept run. #}
{% set prefix, all_named = "", true %}
{% set rule_rows, itemset_rows = "stored_rules", "stored_itemsets" %}
SELECT * EXCLUDE ({% include "views/rule_internals.sql" %})
FROM ({% include "views/named_rules.sql" %})
