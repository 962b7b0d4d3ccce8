"""Apriori, level by level: SQL counts, and Python decides what to count.

An itemset is *frequent* if enough baskets hold it. No itemset is in more baskets than any of its
subsets, so the frequent itemsets of one size say which of the next size are worth counting.

Read the steps in this order. Each opens with a worked example from the same `little_shop`.

1. `baskets` turns each basket into a sorted list of small integers. `numbered_items` gives
   it those, and `lists` keeps the lists and shows them to SQL.
2. `level` holds the frequent itemsets of one size.
3. `pairs` counts level 2 straight from the baskets.
4. `candidates` proposes the next level: it joins itemsets, and prunes what cannot be frequent.
5. `covers` counts the candidates, by intersecting bitmaps.
6. `search` repeats the last two steps until no candidate is left.
7. `rules` splits each frequent itemset into an antecedent and a consequent.
8. `improvement` compares each rule with its more general rules.
9. `condensed.closures` knows every count from a few itemsets, where all would be too many.

Around those steps:

- `driver` takes coded baskets through them, and is where a run comes in.
- `plans` says which itemsets a search holds on to, and `level_log` records how it went.
- `thresholds` turns shares into exact counts, and `steering` keeps the result to what is wanted.
- `itemset_ids` lays the levels and their rules out as `rule_tables`, which is what a store keeps.
  `evidence` tests the rules and finds their customers, and `summary` adds the segments and items.
- `layouts` and `workers` decide only how much time and memory the steps take.
"""
