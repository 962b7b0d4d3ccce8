{# In: rows of several files. Out: whether any two have sales on one `date`. #}
SELECT count(*) > count(DISTINCT hash(date))
FROM (SELECT DISTINCT {{ date }} AS date, source_file FROM {{ rows }})
