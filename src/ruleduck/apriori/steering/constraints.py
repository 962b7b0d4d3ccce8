"""Which itemsets and rules the user asked for, and what need not be counted to find them.

Items are known here by the rank of their name, which is the same in every segment.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, Ints


class Constraints:
    def __init__(self, baskets: Baskets) -> None:
        self._ranks, wanted = baskets.items.name_ranks, baskets.wanted
        names = baskets.items.distinct_names
        self._n_names = len(names)
        has_any = wanted or baskets.ancestors
        rank_of = {name: rank for rank, name in enumerate(names.to_pylist())} if has_any else {}

        def flags(items: Iterable[str]) -> Flags:
            ranks = [rank_of[item] for item in items if item in rank_of]
            return np.bincount(ranks, minlength=len(names)).astype(bool)

        self.on_left, self.on_right = (
            flags(chain(*wanted[side])) if side in wanted else np.ones(len(names), bool)
            for side in ("antecedent", "consequent")
        )
        self.allowed = self.on_left | self.on_right
        self._needed = [flags(group) for group in baskets.needed_groups]
        settings = baskets.settings
        self._most_on_right = settings.max_consequent or len(names)
        # Only an itemset with one more item shows whether the largest are closed or maximal.
        largest = int(self.on_left.sum()) + min(self._most_on_right, int(self.on_right.sum())) + 1
        is_bounded = "antecedent" in wanted and largest < (settings.searched_size or np.inf)
        self.searched_size = largest if is_bounded else settings.searched_size
        pairs = map(dict.values, baskets.ancestors.to_pylist() if baskets.ancestors else ())
        related = [list(map(rank_of.get, pair)) for pair in pairs]
        known = np.array([pair for pair in related if None not in pair], np.int64).reshape(-1, 2)
        self._related = self._pair_keys(known.T)

    @property
    def narrow_the_result(self) -> bool:
        return bool(self._needed)

    def admit(self, ranks: Ints) -> Flags:
        """Which itemsets are asked for, given a row of items for each."""
        is_wanted: Flags = np.logical_and.reduce(self.allowed.take(ranks), axis=1)
        is_wanted &= (~self.on_left).take(ranks).sum(axis=1) <= self._most_on_right
        for group in self._needed:
            is_wanted &= group.take(ranks).any(axis=1)
        return is_wanted

    def without_barred_pairs(self, pairs: Level, singles: Level) -> Level:
        """No larger itemset can then hold such a pair, since a subset of it is missing.

        An item that no rule may hold still pairs with those that one may, as it decides whether
        they are closed or maximal.
        """
        if self.allowed.all() and not len(self._related):
            return pairs
        ranks = self._ranks.take(singles.last_items).take(pairs.subsets)
        is_related = np.isin(self._pair_keys(ranks), self._related)
        return pairs[self.allowed.take(ranks).any(axis=0) & ~is_related]

    def without_dead_ends(self, levels: Sequence[Level], above: Level) -> Level:
        """Drop itemsets that cannot grow to hold a needed item, as one of their subsets cannot."""
        for group in self._needed if above.size > 1 else ():
            is_needed, holds = group.take(self._ranks), self._holders(group, levels)
            grown = holds.take(above.prefixes) | is_needed.take(above.last_items)
            holds[above.subsets[:, grown]] = True
            above = above[np.logical_and.reduce(holds.take(above.subsets))]
        return above

    def joinable(self, levels: Sequence[Level]) -> list[Flags]:
        """At the last level nothing can grow, so one of its two parents must have each flag."""
        is_last = len(levels) == self.searched_size
        return [self._holders(group, levels) for group in self._needed if is_last]

    def _holders(self, group: Flags, levels: Sequence[Level]) -> Flags:
        """Which itemsets of the top level hold an item of a group."""
        is_needed, holds = group.take(self._ranks), np.zeros(len(levels[0]), bool)
        for level in levels[1:]:
            holds = holds.take(level.prefixes) | is_needed.take(level.last_items)
        return holds

    def _pair_keys(self, ranks: Ints) -> Ints:
        keys: Ints = ranks.min(axis=0).astype(np.int64) * self._n_names + ranks.max(axis=0)
        return keys
