{# Lines up the blocks of each candidate's cover among `parents`, l, with those of its base cover, r. #}
{% set bases = "(SELECT * FROM " ~ scratch ~ ".base_covers JOIN bases USING (itemset))" %}
FROM {{ spell.dealt(parents, "block") }} AS l
JOIN candidates AS c ON c.parent = l.itemset
JOIN {{ spell.hashed(spell.dealt(bases, "block")) }} AS r
    ON r.itemset = c.base AND r.block = l.block

