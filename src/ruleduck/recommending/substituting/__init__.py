"""A run of `substitutes`: what the same customers buy, but on different trips.

Pairs that rarely meet are no guide, as bananas and petrol rarely meet too.

1. `pipeline` takes the lines through the steps below, and makes the rows to store.
2. `shoppers` puts all that a customer has bought in one list, as if it were a basket.
3. `pair_tests` asks whether a pair shares more customers than chance would give it, and then
   whether it shares fewer baskets than those customers would give it.
"""
