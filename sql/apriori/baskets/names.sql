{# In: the coded items. Out: their names, each once and in the order of their ranks. #}
SELECT name FROM {{ scratch }}.items GROUP BY name ORDER BY name
