{# A row for each rule of every kept run. #}
{% import "store/macros/rules.sql" as rules %}
SELECT * EXCLUDE ({{ rules.internals }})
FROM ({{ rules.named("", "stored_rules", "stored_itemsets", names_antecedents=true) }})
