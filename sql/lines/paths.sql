{# In: the items `sold`, and `products` unless those have the levels themselves.
   Out: a row for each item and its levels, with `nodes`: its path down to each level, or NULL
   from the first level that is missing. Across levels, a path that is also an item is marked. #}
{% set columns = levels | join(", ") %}
WITH
    sold AS (FROM {{ sold }}),
    paths AS (
        SELECT
            item,
            {{ columns }},
            {% for level in levels %}
            {{ "path_" ~ (loop.index - 1) ~ " || ' > ' ||" if not loop.first }}
            regexp_replace(nullif(trim(CAST({{ level }} AS VARCHAR)), ''), '(^| )>( |$)', '\1\\>\2', 'g')
                AS path_{{ loop.index }},
            {% endfor %}
        FROM sold {{ "LEFT JOIN " ~ products ~ " USING (item)" if products }}
    )
SELECT
    item,
    {{ columns }},
    [
        {% for level in levels %}
        {% set path = "path_" ~ loop.index %}
        {{ path }}{% if across %} || if({{ path }} IN (SELECT item FROM sold), ' (group)', ''){% endif %},
        {% endfor %}
    ] AS nodes
FROM paths
