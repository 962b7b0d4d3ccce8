{# In: `pairs` of receipts, and the `verdicts` on the lines that the new holder lacks.
   Out: the condition for a line to go. It must be the `old` holder's, on a day that both have,
   and not be spared by its verdict. #}
holder = {{ old }}
AND day IN (SELECT DISTINCT day FROM {{ pairs }})
AND NOT EXISTS (
    FROM {{ verdicts }} AS spared
    WHERE spared.id = {{ lines }}.id
        AND (verdict = 'stays' OR (verdict = 'doubtful' AND {{ keeps_doubtful }}))
)
