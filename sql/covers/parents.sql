{# Lines up the blocks of each candidate's parent, l, with those of its base cover, r. #}
FROM {{ scratch }}.{{ covers }} AS l
JOIN candidates AS c ON c.parent = l.itemset
JOIN (SELECT * FROM {{ scratch }}.base_covers JOIN bases USING (itemset)) AS r
    ON r.itemset = c.base AND r.block = l.block

