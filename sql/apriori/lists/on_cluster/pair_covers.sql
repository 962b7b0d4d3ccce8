{# In: the projected baskets, and the wanted `pairs`.
   Out: their covers, with positions only for the baskets of each pair's head. #}
{% from "apriori/lists/on_cluster/pack.sql" import pack %}
{% set hits %}
    {% for mask in range(n_masks) %}
    {{ "UNION ALL" if not loop.first }}
    SELECT itemset, scale, position
    FROM {{ scratch }}.projected
    JOIN (SELECT * FROM pairs WHERE mask = {{ mask }}) USING (head)
    WHERE mask_{{ mask }} != 0 AND mask_{{ mask }} & partner_bit != 0
    {% endfor %}
    {% if has_rare %}
    UNION ALL
    SELECT itemset, scale, position
    FROM (SELECT *, explode(rare) AS partner FROM {{ scratch }}.projected)
    JOIN (SELECT * FROM pairs WHERE mask >= {{ n_masks }}) USING (head, partner)
    {% endif %}
{% endset %}
{{ pack(hits, width) }}
