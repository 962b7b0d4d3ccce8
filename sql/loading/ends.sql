{# In: rows of several files, and the SQL for their `moment`. Out: when each file ends. #}
SELECT source_file, coalesce(max({{ moment }}), TIMESTAMP '1970-01-01') AS last_moment
FROM {{ rows }}
GROUP BY source_file
