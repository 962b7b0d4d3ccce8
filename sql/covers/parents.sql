{# Lines up the blocks of each candidate's two parents, as l and r. #}
FROM (SELECT * FROM {{ scratch }}.{{ covers }} WHERE itemset BETWEEN {{ first }} AND {{ last }}) AS l
JOIN candidates AS c ON c.left_parent = l.itemset
JOIN (SELECT * FROM {{ scratch }}.{{ covers }} WHERE itemset BETWEEN {{ first }} AND {{ last }}) AS r
    ON r.itemset = c.right_parent AND r.block = l.block

