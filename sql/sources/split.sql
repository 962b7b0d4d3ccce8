{# In: a key and a `cell` of items. Out: a line per item, or one with no item for an empty cell. #}
{% import "sources/text.sql" as text %}
SELECT * REPLACE ({{ text.clean("item", []) if is_text else item }} AS item)
FROM (
    SELECT * EXCLUDE (items), unnest(if(len(items) > 0, items, [NULL])) AS item
    FROM (
        SELECT
            * EXCLUDE (cell),
            {% if split == "list" %}
            cell[:]
            {% elif split == "brackets" %}
            coalesce(
                TRY_CAST(TRY_CAST(cell AS JSON) AS VARCHAR[]),
                CAST(regexp_replace(cell, '(?s)^\s*(?:frozenset)?[({]+(.*?),?[})]+\s*$', '[\1]') AS VARCHAR[])
            )
            {% else %}
            string_split(CAST(cell AS VARCHAR), $separator)
            {% endif %}
            AS items
        FROM {{ rows }}
    )
)
