"""Raises the support during a search, as far as is needed to keep its result small.

Raising is exact: what is frequent at the new support was frequent at the old one.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.apriori.steering.limits import rules_of_one
from ruleduck.arrays import Flags, Ints, starts_of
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


def fair_share(demands: Ints, total: int) -> int:
    """Return the most that any one may have, if those who ask for less get all that they ask.

    >>> fair_share(np.array([10, 500, 70]), total=100)
    45
    """
    if demands.sum() <= total:
        return total
    demands = np.sort(demands)
    left_by_smaller = total - starts_of(demands)
    equal_shares = left_by_smaller // np.arange(len(demands), 0, -1)
    return int(equal_shares[np.argmax(demands > equal_shares)])


@dataclass(frozen=True)
class Ladder:
    """The thresholds that a search may rise through. Its rungs are numbered from 0, the lowest.

    A *climber* is a segment that rises by itself, or else all the segments together.
    """

    n_rungs: int
    min_counts_at: Callable[[Ints], Ints]
    """It gives each segment's threshold, from the rung of each climber."""
    is_climbed_apart: bool = False

    @classmethod
    def of_counts(cls, baskets: Baskets, floors: Ints, is_climbed_apart: bool = False) -> "Ladder":
        """Make a ladder on which a rung is a count, and the last is one that no item reaches."""
        n_rungs = int(baskets.items.counts.max(initial=0)) + 2
        return cls(n_rungs, partial(np.maximum, floors), is_climbed_apart)


class Budget:
    """Climbs a ladder of thresholds. The result does not depend on how counting was batched.

    Arrays of costs, joins and rungs have a value for each climber.
    """

    def __init__(self, baskets: Baskets, most_rules: int, ladder: Ladder) -> None:
        """`most_rules` bounds the itemsets together with all the rules that they could give."""
        self._segment_of_item = baskets.items.segments
        self._max_consequent = baskets.settings.max_consequent
        self._most_rules = most_rules
        self._most_joins = JOINS_PER_RULE * most_rules
        self._ladder = ladder
        if ladder.is_climbed_apart:
            self._climber_of_item = self._segment_of_item
            self.rungs = np.zeros(len(baskets.segments), np.int64)
        else:
            self._climber_of_item = np.zeros_like(self._segment_of_item)
            self.rungs = np.zeros(1, np.int64)
        self.is_exceeded = False
        """Whether even the last rung is too low."""

    @property
    def min_counts(self) -> Ints:
        return self._ladder.min_counts_at(self.rungs)

    def admit(
        self, levels: Sequence[Level], parts: Iterable[Level], last_size: int | None
    ) -> Level:
        """Put the next level together, without what no longer reaches the threshold."""
        # Shares follow from what was asked for before any thinning, or batches would sway them.
        first_rungs = self.rungs
        demands = self._costs(levels[1:], first_rungs)
        held: list[Level] = []
        for part in parts:
            held.append(part)
            demands += self._costs([part], first_rungs)
            n_held = sum(len(each) for each in held)
            if n_held * self._cost_of_one(part.size) > BUDGETS_HELD * self._most_rules:
                share = fair_share(demands, self._most_rules)
                self._climb(partial(self._costs, [*levels[1:], *held]), share)
                held = [self._thinned(each) for each in held]

        level = Level.from_parts(held)
        share = fair_share(demands, self._most_rules)
        self._climb(partial(self._costs, [*levels[1:], level]), share)
        # Pairs can be counted without being listed, so the joins of single items are free.
        if level.size > 1 and level.size != last_size:
            share = fair_share(self._joins(level, self.rungs), self._most_joins)
            self._climb(partial(self._joins, level), share)
        return self._thinned(level)

    def admit_whole(self, levels: Sequence[Level], parts: Iterable[Level]) -> Level | None:
        """Put the next level together if it fits with no climbing, and else return None."""
        cost = self._costs(levels[1:], self.rungs).sum()
        held = []
        for part in parts:
            cost += self._costs([part], self.rungs).sum()
            if cost > self._most_rules:
                return None
            held.append(part)
        return Level.from_parts(held)

    def has_room_to_join(self, levels: Sequence[Level]) -> bool:
        """Say whether the next level's candidates are few enough for what is left of the budget."""
        n_left = self._most_rules - int(self._costs(levels[1:], self.rungs).sum())
        return int(self._joins(levels[-1], self.rungs).sum()) <= JOINS_PER_RULE * n_left

    def _climb(self, needs_at: Callable[[Ints], Ints], share: int) -> None:
        """Take each climber to the lowest rung at which it needs no more than its share."""
        is_over = needs_at(self.rungs) > share
        if not is_over.any():
            return
        low = self.rungs
        high = np.where(is_over, self._ladder.n_rungs - 1, low)
        while (low < high).any():  # This is a binary search for all the climbers at once.
            middle = (low + high) // 2
            fits = needs_at(middle) <= share
            high = np.where(fits, middle, high)
            low = np.where(fits, low, np.minimum(middle + 1, high))
        self.rungs = low
        self.is_exceeded |= bool((needs_at(low) > share).any())

    def _costs(self, levels: Sequence[Level], rungs: Ints) -> Ints:
        costs = np.zeros(len(rungs), np.int64)
        for level in levels:
            climbers = self._climber_of_item.take(level.last_items[self._reaches(level, rungs)])
            costs += np.bincount(climbers, minlength=len(rungs)) * self._cost_of_one(level.size)
        return costs

    def _cost_of_one(self, size: int) -> int:
        """An itemset costs one for itself, and one for each rule that it could give."""
        # The cap keeps sums within 64 bits. One itemset at the cap is past the budget already.
        return 1 + min(rules_of_one(size, self._max_consequent), self._most_rules)

    def _joins(self, level: Level, rungs: Ints) -> Ints:
        """Count the pairs of siblings, which are the next level's candidates before pruning."""
        reaching = level[self._reaches(level, rungs)]
        joins = np.zeros(len(rungs), np.int64)
        np.add.at(joins, self._climber_of_item.take(reaching.last_items), reaching.later_siblings)
        return joins

    def _thinned(self, level: Level) -> Level:
        return level[self._reaches(level, self.rungs)]

    def _reaches(self, level: Level, rungs: Ints) -> Flags:
        min_counts = self._ladder.min_counts_at(rungs)
        return level.counts >= min_counts.take(self._segment_of_item.take(level.last_items))
