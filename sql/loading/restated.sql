{# In: `pairs` of receipts, the `verdicts` on missing lines, and whether it `keeps` doubtful ones.
   Out: the condition for an old line to go. #}
receipt IN (SELECT receipt FROM {{ pairs }})
AND id NOT IN (
    SELECT id FROM {{ verdicts }} WHERE verdict = 'stays' {{ "OR verdict = 'doubtful'" if keeps }}
)
