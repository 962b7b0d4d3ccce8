{# In: new rows, and a model's SQL. Out: each row's kept columns, with the prediction and its rule.
   A probability is a class's share of the counts, after one row shared out as in all the data.
   In a set, the rule is the first of those that fired for the winning class. #}
SELECT
    {% for name, heading in kept %}
    {{ inner }}kept{{ loop.index }} AS {{ heading | identifier }},
    {% endfor %}
    prediction,
    {% if priors %}
    greatest({% for _ in priors %}share{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}) AS probability,
    {% for heading in class_headings %}
    share{{ loop.index }} AS {{ heading | identifier }},
    {% endfor %}
    {% endif %}
    fired AS rule_position,
    [{{ texts | join(", ") }}][fired] AS rule
FROM (
    SELECT
        *,
        {% if priors %}
        list_sum([{% for _ in priors %}count{{ loop.index }}, {% endfor %}]) + 1 AS total,
        {% endif %}
        {% for prior in priors %}
        (count{{ loop.index }} + {{ prior }}) / total AS share{{ loop.index }},
        {% endfor %}
    FROM (
        SELECT
            {% for _ in kept %}{{ inner }}kept{{ loop.index }}, {% endfor %}
            {{ inner }}prediction AS prediction,
            {% if votes %}
            CASE
                {% for test, says in rules[:-1] %}
                WHEN {{ inner }}prediction = {{ says }} AND {{ test }} THEN {{ loop.index }}
                {% endfor %}
                WHEN true THEN {{ inner }}first
            END
            {% else %}
            {{ inner }}first
            {% endif %}
            AS fired,
            {% for line in counts %}
            {% if votes %}
            if({{ inner }}first = {{ rules | length }}, {{ line[-1] }}, {{ votes[loop.index0] }})
            {% else %}
            [{{ line | join(", ") }}][{{ inner }}first]
            {% endif %}
            AS count{{ loop.index }},
            {% endfor %}
        FROM (
            SELECT *, {{ prediction }} AS {{ inner }}prediction, {{ first }} AS {{ inner }}first
            FROM (
                SELECT
                    {% for name, _ in kept %}
                    {{ name | identifier }} AS {{ inner }}kept{{ loop.index }},
                    {% endfor %}
                    {% for name, sql in inputs.items() %}
                    {{ sql }} AS {{ name | identifier }},
                    {% endfor %}
                    1 AS {{ inner }}row
                FROM {{ rows }}
            )
        )
    )
)
