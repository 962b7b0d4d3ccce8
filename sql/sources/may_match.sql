{# In: a table `chunk` with one cell of bytes. Out: whether they match $pattern, or are not UTF-8. #}
SELECT regexp_matches(try(decode(bytes)), $pattern) IS NOT false
FROM chunk
