{# In: the `described` items with their `columns`, the `names` of a run's items, and any `ancestors`.
   Out: a row for each of the run's items and each column in which it has a value. A group of a
   hierarchy has the values on which all its members agree. #}
{% set rows %}
(
    {% if has_items %}
    FROM described
    {% endif %}
    {{ "UNION ALL" if has_items and has_groups }}
    {% if has_groups %}
    SELECT ancestor AS item, described.* EXCLUDE (item) FROM described JOIN ancestors USING (item)
    {% endif %}
)
{% endset %}
{% from "lines/agreeing.sql" import agreed %}
FROM (
    SELECT
        item,
        unnest(range(1, {{ columns | length }} + 1))::INTEGER AS position,
        unnest([{{ columns | join(", ") }}]) AS value
    FROM ({{ agreed("(FROM " ~ rows ~ " SEMI JOIN names USING (item))", columns) }})
)
WHERE value IS NOT NULL
ORDER BY position ASC, item ASC
