{# In: receipts, and a `new` holder. Out: the holders before it that it may restate: its `own`, and
   any other with which it shares more than the numbers of receipts. #}
SELECT old.holder
FROM {{ receipts }} AS old
JOIN (FROM {{ receipts }} WHERE holder = {{ new }}) AS new USING (receipt)
WHERE old.holder < {{ new }}
GROUP BY old.holder
HAVING old.holder = {{ own }}
    OR 3 * count(*) FILTER (WHERE old.items = new.items) > count(*)
    OR {{ "true" if is_by_day else "count(*) <= 2" }}
ORDER BY old.holder != {{ own }}, old.holder
