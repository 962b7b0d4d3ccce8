{# In: lines. Out: whether the `whole` holders have every line of the `part` holder, as often. #}
SELECT NOT EXISTS (
    SELECT line FROM {{ lines }} WHERE holder = {{ part }}
    EXCEPT ALL
    SELECT line FROM {{ lines }} WHERE holder IN ({{ whole | join(", ") }})
)
