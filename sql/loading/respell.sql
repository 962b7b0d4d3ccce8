{# In: a column of fractions that has just become text, and `ruleduck_spellings`.
   It writes each value as its file did, so that 1.1 is 1.10 again. #}
UPDATE {{ table }} AS loaded
SET {{ column | identifier }} = known.spelling
FROM ruleduck_spellings AS known
WHERE known.number = CAST(loaded.{{ column | identifier }} AS DOUBLE)
