{# In: a key and a `cell` of items. Out: a line per item, or one with no item for an empty cell.
   Among lists, a value that is none is a list of one. #}
{% import "sources/text.sql" as text %}
{% set quoted = "''[^'']*''|\"[^\"]*\"" %}
SELECT * REPLACE ({{ text.clean("item", []) if is_text else item }} AS item)
FROM (
    SELECT * EXCLUDE (items), unnest(if(len(items) > 0, items, [NULL])) AS item
    FROM (
        SELECT
            * EXCLUDE (cell),
            {% if split == "list" %}
            cell[:]
            {% elif split == "json" %}
            list_transform(
                CAST(if(json_type(to_json(cell)) = 'ARRAY', to_json(cell), json_array(cell)) AS JSON[]),
                lambda part: CASE
                    WHEN json_type(part) IN ('ARRAY', 'OBJECT')
                    THEN error('an item must be one value, and ' || left(part, 60) || ' is not')
                    ELSE part ->> '$'
                END
            )
            {% elif split == "brackets" %}
            CASE
                WHEN cell[1] NOT IN ('[', '{', '(') AND NOT starts_with(cell, 'frozenset(')
                    OR cell[-1] NOT IN (']', '}', ')') THEN [cell]
                {# NumPy prints no commas. #}
                WHEN regexp_full_match(cell, '\[(\s*({{ quoted }}))+\]')
                    THEN list_transform(regexp_extract_all(cell, '{{ quoted }}'), lambda part: part[2:-2])
                WHEN regexp_full_match(cell, '\[[\d\s]+\]') THEN regexp_extract_all(cell, '\d+')
                ELSE coalesce(
                    TRY_CAST(TRY_CAST(cell AS JSON) AS VARCHAR[]),
                    CAST(regexp_replace(cell, '(?s)^\s*(?:frozenset)?[({]+(.*?),?[})]+\s*$', '[\1]') AS VARCHAR[])
                )
            END
            {% elif split == "counts" %}
            string_split(regexp_replace(cell, $next_item, chr(31) || '\1', 'g'), chr(31))
            {% else %}
            string_split(CAST(cell AS VARCHAR), $separator)
            {% endif %}
            AS items
        FROM {{ rows }}
    )
)
