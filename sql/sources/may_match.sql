{# In: `chunks` of bytes. Out: whether any matches $pattern, or is not UTF-8. #}
SELECT bool_or(regexp_matches(try(decode(bytes)), $pattern) IS NOT false)
FROM chunks
