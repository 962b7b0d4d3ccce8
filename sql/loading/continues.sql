{# In: lines. Out: whether the `new` holder begins with all the lines of the `old`, in their order. #}
WITH
    stale AS (SELECT row_number() OVER (ORDER BY id), line FROM {{ lines }} WHERE holder = {{ old }}),
    fresh AS (SELECT row_number() OVER (ORDER BY id), line FROM {{ lines }} WHERE holder = {{ new }})
SELECT NOT EXISTS (FROM stale EXCEPT FROM fresh)
