"""What lies behind a rule, and whether it is more than chance.

Any two items meet in large baskets, and one household's weekly habit looks like fifty witnesses.
So a rule is weighed against what the sizes of the baskets explain, and by its customers.

1. `sizes` says how often items would meet just because they are in baskets of the same size.
2. `g_test` says how far a count lies above the one that is expected.
3. `questions` puts a rule to that test, an item at a time.
4. `judging` does so for a run, after ruling out what it can from the counts at hand.
   `by_class` counts what the other rules need.
5. `tracing` follows rules to their baskets, for their customers and their revenue.
   `revenues` splits that by side.
6. `differences` puts the same test to what sets a segment apart from the others.
7. `weighing` runs those steps, and gives the rows that a store keeps.

A store keeps each rule's z. `sql/store/macros/significance.sql` turns that into a verdict.
"""
