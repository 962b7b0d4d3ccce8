{# In: a column that may hold anything, and the likelier decimal `mark`.
   Out: the expression that reads each value as a number by itself, or else gives NULL. #}
{% import "sources/readings.sql" as readings %}
{% set text = "CAST(" ~ column ~ " AS VARCHAR)" %}
CASE
    WHEN regexp_full_match({{ text }}, '-?\d+') THEN TRY_CAST({{ text }} AS DOUBLE)
    ELSE coalesce(
        {{ readings.number(text, mark, true) }},
        {{ readings.number(text, "," if mark == "." else ".", true) }}
    )
END
