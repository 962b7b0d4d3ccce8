{# Lines up the blocks of two covers for each of the `candidates`, c: that of its left parent, l,
   which is among `covers`, and the base cover that ends in its last item, r. It follows FROM. #}
{% macro parent_blocks(covers, scratch, spell) -%}
{% set bases = "(SELECT * FROM " ~ scratch ~ ".base_covers JOIN bases USING (itemset))" %}
{{ spell.dealt(covers, "block") }} AS l
JOIN candidates AS c ON c.parent = l.itemset
JOIN {{ spell.hashed(spell.dealt(bases, "block")) }} AS r
    ON r.itemset = c.base AND r.block = l.block
{%- endmacro %}
