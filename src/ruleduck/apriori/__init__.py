"""Apriori, level by level: SQL counts, and Python decides what to count.

`baskets` codes the lines. `search` then grows one `level` from the last: `pairs` counts level 2
from sparse baskets, and otherwise `candidates` proposes itemsets that `covers` counts. `rules`
derives rules from the levels, and `improvement` compares each with its more general rules.
"""
