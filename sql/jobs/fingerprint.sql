{# In: the lines. Out: text that changes with any value in them, and not with their order.
   The columns' hashes are combined weakly, so they are hashed again before they are summed. #}
SELECT concat(count(*), ' ', sum(hash(hash(*COLUMNS(*))))) FROM {{ lines.sql }}
