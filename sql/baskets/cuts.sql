{# In: the lines. Out: a row with, for each key column, values that cut a sample into equal parts.
   Only an engine that codes baskets in slices runs this. #}
SELECT
    {% for column in lines.basket_key %}
    quantile_disc({{ column }}, {{ fractions }}) AS {{ column }}{{ "," if not loop.last }}
    {% endfor %}
FROM {{ lines.sql }}
USING SAMPLE {{ percentage }} PERCENT (system, 1)
