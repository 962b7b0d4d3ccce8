{# In: lists with the $names of sources, their $holders, and the $first_ids of their latest rows.
   Out: a row for each source. The names of its columns must not be those of a user's. #}
SELECT
    unnest($names::VARCHAR[]) AS source_file,
    unnest($holders::INTEGER[]) AS ruleduck_holder,
    unnest($first_ids::BIGINT[]) AS ruleduck_first_id
