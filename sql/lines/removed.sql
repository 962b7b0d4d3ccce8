{# In: the judged lines. Out: those of the baskets that do not count at all. #}
SELECT * FROM {{ judged }} WHERE left_out IN ('returns', 'too_large')
