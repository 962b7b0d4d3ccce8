{# In: `rows`, the names of their `columns`, and those of them that are `lists`.
   Out: the same rows, with each list as JSON text. #}
SELECT
    {% for name in columns %}
    {% if name in lists %}to_json({{ name | identifier }}){% else %}{{ name | identifier }}{% endif %}{{ "," if not loop.last }}
    {% endfor %}
FROM {{ rows }}
