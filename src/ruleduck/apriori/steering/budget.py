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

JOINS_PER_RULE = 2


class Budget:
    """Climbs a ladder of thresholds. The result does not depend on how counting was batched."""

    def __init__(
        self, baskets: Baskets, most_rules: int, n_rungs: int, min_counts_at: Callable[[int], Ints]
    ) -> None:
        """`most_rules` bounds the itemsets together with all the rules that they could give."""
        self._segments, self._settings = baskets.items.segments, baskets.settings
        self._most, self._last, self._min_counts_at = most_rules, n_rungs - 1, min_counts_at
        self.rung = 0
        self.is_exceeded = False
        """Whether even the last rung is too low."""

    @property
    def min_counts(self) -> Ints:
        return self._min_counts_at(self.rung)

    def admit(
        self, levels: Sequence[Level], parts: Iterable[Level], last_size: int | None
    ) -> Level:
        """The next level, without what no longer reaches the threshold."""
        held: list[Level] = []
        for part in parts:
            held.append(part)
            if self._rules(part.size) * sum(map(len, held)) > 2 * self._most:
                self._climb([*levels[1:], *held])
                held = [each[self._reach(each, self.min_counts)] for each in held]
        level = Level.joined(held)
        is_joined_next = 1 < level.size != last_size
        self._climb([*levels[1:], level], level if is_joined_next else None)
        return level[self._reach(level, self.min_counts)]

    def _climb(self, held: Sequence[Level], to_join: Level | None = None) -> None:
        def fits(rung: int) -> bool:
            least = self._min_counts_at(rung)
            rules = (self._rules(each.size) * int(self._reach(each, least).sum()) for each in held)
            if sum(rules) > self._most:
                return False
            if to_join is None:
                return True
            siblings = np.bincount(to_join.prefixes[self._reach(to_join, least)])
            return int(siblings @ (siblings - 1)) // 2 <= JOINS_PER_RULE * self._most

        if not fits(self.rung):
            self.rung = bisect.bisect_left(range(self._last), True, self.rung, key=fits)
            self.is_exceeded = not fits(self.rung)

    def _rules(self, size: int) -> int:
        return 1 + rules_of_one(size, self._settings.max_consequent)

    def _reach(self, level: Level, min_counts: Ints) -> Flags:
        return level.counts >= min_counts.take(self._segments).take(level.last_items)
