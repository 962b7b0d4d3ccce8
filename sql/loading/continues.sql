{# In: lines. Out: whether the `new` holder begins with all the lines of the `old`, in their order. #}
WITH
    old_side AS (SELECT row_number() OVER (ORDER BY id), line FROM {{ lines }} WHERE holder = {{ old }}),
    new_side AS (SELECT row_number() OVER (ORDER BY id), line FROM {{ lines }} WHERE holder = {{ new }})
SELECT NOT EXISTS (FROM old_side EXCEPT FROM new_side)
