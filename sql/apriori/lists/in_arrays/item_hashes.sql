{# In: the numbered items. Out: a row per number, with the hash that its lines have. #}
{% from "apriori/lists/in_arrays/keys.sql" import item_hash %}
SELECT number, {{ item_hash(lines, of_numbers) }} AS item_hash FROM {{ scratch }}.items AS line
