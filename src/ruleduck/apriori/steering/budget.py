"""Raises the support during a search, as far as is needed to keep its result small.

Raising is exact: what is frequent at the new support was frequent at the old one.
"""

import bisect
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.apriori.steering.limits import rules_of_one
from ruleduck.arrays import Flags, Ints
from ruleduck.settings.mining import Settings

# Thresholds are chosen as low as they can be with no more rules than this.
CHOSEN_RULES = 2_000_000
# A support that was chosen for a job stays until its rules could be this many times more.
PINNED_GROWTH = 5
# For each rule of the budget, the next level may have so many candidates before pruning.
JOINS_PER_RULE = 2
# A level that is still being counted is thinned once it alone costs this many budgets.
BUDGETS_HELD = 2


def most_chosen_rules(settings: Settings, growth: int = 1) -> int:
    """Return how many rules a threshold may give if it is chosen for the user."""
    return min(CHOSEN_RULES * growth, settings.max_rules, settings.max_itemsets)


class Budget:
    """Climbs a ladder of thresholds. The result does not depend on how counting was batched."""

    def __init__(
        self, baskets: Baskets, most_rules: int, n_rungs: int, min_counts_at: Callable[[int], Ints]
    ) -> None:
        """`most_rules` bounds the itemsets together with all the rules that they could give.

        `min_counts_at` gives each segment's threshold at a rung, from 0 for the lowest.
        """
        self._segment_of_item = baskets.items.segments
        self._max_consequent = baskets.settings.max_consequent
        self._most_rules = most_rules
        self._last_rung = n_rungs - 1
        self._min_counts_at = min_counts_at
        self.rung = 0
        self.is_exceeded = False
        """Whether even the last rung is too low."""

    @property
    def min_counts(self) -> Ints:
        return self._min_counts_at(self.rung)

    def admit(
        self, levels: Sequence[Level], parts: Iterable[Level], last_size: int | None
    ) -> Level:
        """Put the next level together, without what no longer reaches the threshold."""
        held: list[Level] = []
        for part in parts:
            held.append(part)
            n_held = sum(len(each) for each in held)
            if n_held * self._cost_of_one(part.size) > BUDGETS_HELD * self._most_rules:
                self._climb([*levels[1:], *held], to_join=None)
                held = [each[self._reaches(each, self.min_counts)] for each in held]

        level = Level.from_parts(held)
        # Pairs can be counted without being listed, so the joins of single items are free.
        is_joined_next = level.size > 1 and level.size != last_size
        self._climb([*levels[1:], level], to_join=level if is_joined_next else None)
        return level[self._reaches(level, self.min_counts)]

    def _climb(self, held: Sequence[Level], to_join: Level | None) -> None:
        """Go to the lowest rung at which what is held fits, and the joins of a level too."""

        def fits(rung: int) -> bool:
            min_counts = self._min_counts_at(rung)
            if sum(self._cost(level, min_counts) for level in held) > self._most_rules:
                return False
            if to_join is None:
                return True
            return self._n_joins(to_join, min_counts) <= JOINS_PER_RULE * self._most_rules

        if not fits(self.rung):
            self.rung = bisect.bisect_left(range(self._last_rung), True, lo=self.rung, key=fits)
            self.is_exceeded = not fits(self.rung)

    def _cost(self, level: Level, min_counts: Ints) -> int:
        return int(self._reaches(level, min_counts).sum()) * self._cost_of_one(level.size)

    def _cost_of_one(self, size: int) -> int:
        """An itemset costs one for itself, and one for each rule that it could give."""
        return 1 + rules_of_one(size, self._max_consequent)

    def _n_joins(self, level: Level, min_counts: Ints) -> int:
        family_sizes = np.bincount(level.prefixes[self._reaches(level, min_counts)])
        return int(family_sizes @ (family_sizes - 1)) // 2

    def _reaches(self, level: Level, min_counts: Ints) -> Flags:
        by_item = min_counts.take(self._segment_of_item)
        return level.counts >= by_item.take(level.last_items)
