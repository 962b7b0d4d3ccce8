"""Turns a source into coded examples, and the conditions that can be put to them.

Read it in this order:

1. `reading` leads from a source to examples, by way of `roles` (which columns), `column_types`,
   `survey` (their values), `lookalikes`, `target` and `values_and_cuts`.
2. `from_rows` has SQL give each value a code, and merge the rows that are then equal.
3. `coded` holds the result as arrays, and counts them.
4. `conditions` has a test of one column, as the user sees it: in text and in SQL.
5. `vocabulary` numbers every condition that a search may use, and counts them all at once.

`for_prediction` reads the rows that a model is given later in the way that these were read.
"""
