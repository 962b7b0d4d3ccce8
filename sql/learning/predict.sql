{# In: new rows, and a model's SQL in stages, so that no part of it is planned or run twice.
   Out: each row's kept columns, with the prediction and its rule.
   A probability is a class's share of the counts, after one row shared out as in all the data. #}
SELECT
    {% for _, heading in kept %}
    {{ prefix }}kept{{ loop.index }} AS {{ heading | identifier }},
    {% endfor %}
    {{ prefix }}prediction AS prediction,
    {% if class_headings %}
    greatest({% for _ in class_headings %}{{ prefix }}share{{ loop.index0 }}{{ ", " if not loop.last }}{% endfor %}) AS probability,
    {% for heading in class_headings %}
    {{ prefix }}share{{ loop.index0 }} AS {{ heading | identifier }},
    {% endfor %}
    {% endif %}
    {{ prefix }}fired AS rule_position,
    [{{ texts | join(", ") }}][{{ prefix }}fired] AS rule
{% for stage in stages | reverse %}
FROM (
    SELECT
        *,
        {% for name, sql in stage.items() %}
        {{ sql }} AS {{ prefix }}{{ name }},
        {% endfor %}
{% endfor %}
FROM (
    SELECT
        {% for name, _ in kept %}
        {{ name | identifier }} AS {{ prefix }}kept{{ loop.index }},
        {% endfor %}
        {% for name, sql in inputs.items() %}
        {{ sql }} AS {{ name | identifier }},
        {% endfor %}
        1 AS {{ prefix }}row
    FROM {{ rows }}
)
{% for stage in stages %}
)
{% endfor %}
