{# In: the lines, and the `needed` items, in groups. Out: a row per segment and item, with its lines
   in the baskets that hold an item of every group. No other basket can hold a wanted itemset. #}
{% from "lines/same_basket.sql" import same_basket %}
{% set key = lines.key | join(", ") %}
SELECT {{ "line.segment" if lines.segmented else "''" }} AS segment, item, count(*) AS n_lines
FROM {{ lines.sql }} AS line
JOIN (
    SELECT {{ key }}
    FROM {{ lines.sql }}
    JOIN needed ON needed_name = CAST(item AS STRING)
    GROUP BY {{ key }}
    HAVING count(DISTINCT needed_group) = {{ n_groups }}
) AS holder ON {{ same_basket(lines.key, "holder") }}
GROUP BY 1, 2
