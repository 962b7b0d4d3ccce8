{# In: receipts, and a `new` holder. Out: the holders before it that it may restate: first its `own`,
   and then any other with which it shares more than the numbers of receipts. #}
SELECT old.holder
FROM {{ receipts }} AS old
JOIN (FROM {{ receipts }} WHERE holder = {{ new }}) AS new USING (receipt)
WHERE old.holder < {{ new }}
GROUP BY old.holder
HAVING old.holder = {{ own }}
    OR 3 * count(*) FILTER (WHERE old.items = new.items) > count(*)
    {# A receipt that is cut has other items on each side, and the only shared ones may be cut. #}
    OR count(*) <= {{ few_receipts }}
    OR {{ is_by_day }}
ORDER BY old.holder != {{ own }}, old.holder
