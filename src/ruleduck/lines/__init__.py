"""Brings a relation to lines: a row for each basket and item. It knows nothing of mining.

`pipeline` leads through these steps, and is where a run comes in:

1. `opening` reads the source. `roles` finds its key and its item, and `shapes` makes a line for
   each item, by way of `lists` or `wide`. `products` reads the table that describes the items.
2. `guessing` judges the columns that `clues` has picked by their names, and `recurring` checks that
   a key stands for just one basket. `crowds` finds the customer who stands for all guests.
3. `windows` keeps the baskets of some days.
4. `definition` leaves out returns and unwanted items, which it finds in the `catalog`.
5. `hierarchy` adds the items' groups, and `context` a basket's own columns.
6. `slips` reports what looks like a mistake among the items.

`spark` takes the place of `shapes` for a source that stays on a cluster.
"""
