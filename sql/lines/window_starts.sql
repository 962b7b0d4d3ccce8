{# In: the lines of baskets that are spread over days. Out: each with the time of its basket's first line. #}
SELECT * {{ spell.without("moment") }}, min(moment) OVER (PARTITION BY {{ key | join(", ") }}) AS moment
FROM {{ lines }}
