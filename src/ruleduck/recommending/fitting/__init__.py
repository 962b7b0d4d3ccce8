"""A run of `offers`: from baskets to weighted rules, product pages and customers' histories.

Read it in this order:

1. `pipeline` takes the lines through the steps below.
2. `reading` opens the lines, with their days and their items' categories.
3. `weighing` gives each basket a weight, by its age and its size.
4. `recommending.pairs` has SQL add those weights up for each pair, and keeps each item's best.
5. `rule_weights` makes the rules that complete a cart, and `pages` what goes with each item.
6. `histories` says what each customer buys.
"""
