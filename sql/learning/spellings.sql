{# In: a column as text, and the values that a model names. Out: a row for each other value that is
   one of them but for case, blanks, Unicode form or the way that a number is written. #}
{% macro plain(value) -%}
coalesce(
    CAST(CASE WHEN abs(TRY_CAST({{ value }} AS DOUBLE)) < 1e15 THEN TRY_CAST({{ value }} AS DOUBLE) END AS VARCHAR),
    lower(trim(nfc_normalize({{ value }})))
)
{%- endmacro %}
WITH
    found AS MATERIALIZED (SELECT DISTINCT {{ text }} AS met FROM {{ rows }}),
    named AS (SELECT unnest([{{ named | join(", ") }}]) AS meant)
SELECT met, min(meant) AS meant, bool_or(named.meant IN (FROM found WHERE met IS NOT NULL)) AS is_present
FROM found
JOIN named ON {{ plain("met") }} = {{ plain("named.meant") }}
WHERE met NOT IN (FROM named)
GROUP BY met
ORDER BY met
