{# In: a column of fractions in a loaded table, and `ruleduck_spellings`.
   Out: the values whose spelling is not known. #}
SELECT {{ column | identifier }} FROM {{ table }} WHERE {{ column | identifier }} IS NOT NULL
EXCEPT
SELECT number FROM ruleduck_spellings
