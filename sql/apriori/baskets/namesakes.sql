{# In: the numbered items, and a `chosen` one for each of some names, with that name's `rank`.
   Out: a row for each number that has one of those names, in whatever segment. #}
SELECT namesake.number, rank
FROM chosen
JOIN {{ scratch }}.items AS own USING (number)
JOIN {{ scratch }}.items AS namesake ON namesake.name = own.name
