{# In: the projected baskets, and the wanted `pairs`.
   Out: their covers, with positions only for the baskets of each pair's head. #}
{% extends "covers/pack.sql" %}
{% block hits %}
    SELECT itemset, word, position_bit
    FROM {{ scratch }}.projected
    JOIN (SELECT * FROM pairs WHERE common_bit != 0) USING (head)
    WHERE common & common_bit != 0
    UNION ALL
    SELECT itemset, word, position_bit
    FROM (SELECT head, {{ spell.explode("rare") }} AS partner, word, position_bit FROM {{ scratch }}.projected)
    JOIN (SELECT * FROM pairs WHERE common_bit = 0) USING (head, partner)
{% endblock %}
