{# In: `ruleduck_items`, the patterns $never_offer, and $ignores_case. Out: those that name no item. #}
{% from "recommending/scoring/blocking.sql" import matches %}
SELECT pattern
FROM (SELECT unnest($never_offer::VARCHAR[]) AS pattern)
ANTI JOIN ({{ matches("ruleduck_items", "$never_offer", "$ignores_case") }}) USING (pattern)
ORDER BY pattern ASC
