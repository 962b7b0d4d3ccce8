{# In: the lines, with a column `own_1` and so on for each of the `contexts`.
   Out: a row per basket, with the first value of each, and whether it has several. #}
SELECT
    {{ key | join(", ") }},
    {% for name in carried %}
    min({{ name }}) AS {{ name }},
    {% endfor %}
    {% for context in contexts %}
    {% set own = "own_" ~ loop.index %}
    min({{ own }}) AS first_{{ loop.index }},
    {# A basket's lines are rung up one after another, and it has the time of the first. #}
    {{ "false" if context.part else "min(" ~ own ~ ") != max(" ~ own ~ ")" }} AS has_several_{{ loop.index }},
    {% endfor %}
FROM {{ lines }}
WHERE {% for column in key if column != "segment" %}{{ " AND " if not loop.first }}{{ column }} IS NOT NULL{% endfor +%}
GROUP BY {{ key | join(", ") }}
