{# The rules of every kept run. #}
{% set prefix, all_named = "", true %}
{% set rule_rows, itemset_rows = "stored_rules", "stored_itemsets" %}
SELECT * EXCLUDE ({% include "store/views/rule_internals.sql" %})
FROM ({% include "store/views/named_rules.sql" %})
