{# Out: a row for each name that any run has for a column of its items, the oldest first.
   Where runs disagree on its type, that is text. #}
SELECT name COLLATE "binary" AS name, CASE WHEN min(type) = max(type) THEN min(type) ELSE 'VARCHAR' END AS type
FROM {{ schema }}.stored_item_columns
GROUP BY 1
ORDER BY min([run_id, position]) ASC
