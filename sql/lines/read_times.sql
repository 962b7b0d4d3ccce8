{# In: the lines, and the time that each spelling in a `column` is `known` to stand for.
   Out: the lines with those times in that column. #}
SELECT line.* {{ spell.without(column) }}, known.read AS {{ column }}
FROM {{ lines }} AS line
LEFT JOIN {{ known }} AS known ON known.written = line.{{ column }}
