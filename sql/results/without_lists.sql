{# In: `rows`, and for each of their `columns`, whether it is a list. Out: the same, with lists as JSON text. #}
SELECT
    {% for name, is_list in columns.items() %}
    {{ "to_json" if is_list }}({{ name | identifier }}){{ "," if not loop.last }}
    {% endfor %}
FROM {{ rows }}
