{# In: a number, and the name and top of each range. Out: the expression that names its range. #}
{% set value = "CAST(" ~ number ~ " AS DOUBLE)" %}
CASE
    WHEN isnan({{ value }}) THEN NULL
    {% for name, top in ranges %}
    WHEN {{ value }} <= '{{ top }}'::DOUBLE AND isfinite({{ value }}) THEN '{{ name }}'
    {% endfor %}
    ELSE regexp_replace(CAST({{ value }} AS VARCHAR), '\.0$', '')
END
