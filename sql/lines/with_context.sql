{# In: the lines, and the context's lines that are to be `added`. Out: both, told apart by `is_context`. #}
SELECT * REPLACE (CAST(item AS VARCHAR) COLLATE "binary" AS item), false AS is_context FROM {{ lines }}
UNION ALL BY NAME
SELECT * EXCLUDE (name), true AS is_context{{ ", false AS is_group" if has_groups }} FROM {{ added }}
