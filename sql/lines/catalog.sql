{# In: the `spellings`. Out: a row per spelling of an item, with the item that it counts as and its label.
   Both are the commonest; of equally common ones, the first in order. #}
{% set same = "lower(spelling)" if settings.ignore_case else "spelling" %}
WITH
    pairs AS (
        SELECT spelling, nullif(trim(label), '') AS name, n_rows FROM {{ spellings }} WHERE spelling IS NOT NULL
    ),
    spellings AS (
        SELECT spelling, {{ same }} AS same, sum(n_rows) AS n_rows FROM pairs GROUP BY spelling
    ),
    labels AS (
        SELECT same, first(name ORDER BY n_rows DESC, name) AS label
        FROM (
            SELECT {{ same }} AS same, name, sum(n_rows) AS n_rows
            FROM pairs
            WHERE name IS NOT NULL
            GROUP BY ALL
        )
        GROUP BY same
    )
SELECT
    spelling,
    first(spelling) OVER (PARTITION BY same ORDER BY n_rows DESC, spelling) AS item,
    label,
    n_rows
FROM spellings
LEFT JOIN labels USING (same)
