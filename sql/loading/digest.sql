{# In: rows. Out: a digest of them that does not depend on their order. #}
SELECT md5(concat(count(*), ' ', sum(md5_number_lower(to_json(ruleduck_row)))))
FROM {{ rows }} AS ruleduck_row
