{# In: the lines, and the `needed` items, in groups. Out: a row per numbered item, with its lines
   in the baskets that hold an item of every group. No other basket can hold a wanted itemset. #}
{% from "apriori/baskets/numbered_lines.sql" import numbered_lines %}
{% from "lines/same_basket.sql" import same_basket %}
{% set key = lines.key | join(", ") %}
SELECT number, count(*) AS n_lines
FROM {{ numbered_lines(lines, scratch) }}
JOIN (
    SELECT {{ key }}
    FROM {{ lines.sql }}
    JOIN needed ON needed_name = CAST(item AS STRING)
    GROUP BY {{ key }}
    HAVING count(DISTINCT needed_group) = {{ n_groups }}
) AS holder ON {{ same_basket(lines.key, "holder") }}
GROUP BY number
