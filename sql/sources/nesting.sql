{# In: a column of JSON values, or of lists of them. Out: whether one is itself a list or an object. #}
SELECT coalesce(bool_or(json_type(value) IN ('ARRAY', 'OBJECT')), false)
FROM (SELECT {{ "unnest" if is_list }}({{ column | identifier }}) AS value FROM {{ rows }})
