{# In: the lines. Out: text that changes with any value in them, and not with their order. #}
SELECT concat(count(*), ' ', coalesce(sum({{ spell.row_hash() }}), 0)) FROM {{ lines.sql }}
