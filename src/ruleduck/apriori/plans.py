"""A plan says which itemsets a search holds on to, and when it gives up.

A run starts with `first_plan`. Whether that will fit shows only as the levels are counted, so a
search may stop short. `plan_after` then gives the plan to start again with, if there is one.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level
from ruleduck.apriori.steering import limits
from ruleduck.apriori.steering.budget import PINNED_GROWTH, Budget, Ladder, most_chosen_rules
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.arrays import Flags, Ints

# A chosen support rises to make room for itemsets of up to this size, but not for longer ones.
# Those multiply wherever a customer repeats a long basket, and would crowd out the rarer pairs.
SURE_SIZE = 3


class Plan:
    """What the plans share. In each method, `levels` are those that the search has so far."""

    def __init__(self, baskets: Baskets, constraints: Constraints) -> None:
        self.baskets = baskets
        """They have the thresholds at which the next level is to be counted."""
        self.constraints = constraints
        self.has_raised_support = False
        """Whether the last level raised the support, so that earlier levels hold too much."""
        self.chosen_size: int | None = None
        """If the plan stopped at a size by choice, the levels up to it are the whole result."""

    @property
    def may_condense(self) -> bool:
        """Whether the generators alone would give the result, should this plan not fit."""
        # Generators say nothing of an itemset that could not hold an item with its ancestor.
        return self.baskets.settings.condenses and not self.baskets.ancestors

    def needed_of_parents(self, levels: Sequence[Level]) -> list[Flags]:
        """Return flags of the last level, each of which one parent of a candidate must have."""
        return self.constraints.needed_of_parents(levels)

    def collect(self, levels: Sequence[Level], parts: Iterable[Level]) -> Level | None:
        """Put the next level together as its parts are counted. None means that it is too large."""
        n_itemsets = sum(len(level) for level in levels[1:])
        held = []
        for part in parts:
            n_itemsets += len(part)
            if n_itemsets > self.baskets.settings.max_itemsets:
                return None
            held.append(part)
        return Level.from_parts(held)

    def carry_on(self, levels: Sequence[Level], collected: Level) -> Level:
        """Return those itemsets of the level just collected that the search goes on with."""
        return self.constraints.without_dead_ends(levels, collected)

    def gives_up(self, levels: Sequence[Level]) -> bool:
        """Say whether the levels so far already prove that this plan should be left."""
        n_certain = limits.certain_itemsets(levels, self.constraints.searched_size)
        if n_certain > self.baskets.settings.max_itemsets:
            return True
        return self.may_condense and limits.are_mostly_implied(levels, n_certain)


class EveryItemset(Plan):
    """Plain Apriori: it holds every itemset that reaches the support which it was given."""


class WithinBudget(Plan):
    """Raises the support while it searches, as far as it must to stay within a budget.

    Early levels may therefore hold more than is frequent in the end. If even the highest support
    exceeds the budget, the search goes on at that support, up to the usual limit.
    """

    def __init__(self, baskets: Baskets, constraints: Constraints, budget: Budget) -> None:
        super().__init__(baskets, constraints)
        self._budget = budget

    def collect(self, levels: Sequence[Level], parts: Iterable[Level]) -> Level | None:
        if self._budget.is_exceeded:
            self.has_raised_support = False
            return super().collect(levels, parts)
        rungs_before = self._budget.rungs
        level = self._budget.admit(levels, parts, self._last_size_to_climb_for)
        self.baskets = self.baskets.at(self._budget.min_counts)
        self.has_raised_support = level.size > 1 and bool((self._budget.rungs > rungs_before).any())
        return level

    @property
    def _last_size_to_climb_for(self) -> int | None:
        return self.constraints.searched_size

    def gives_up(self, levels: Sequence[Level]) -> bool:
        return self._budget.is_exceeded and super().gives_up(levels)


class Choosing(WithinBudget):
    """Finds the lowest support whose rules are not too many, and the size to stop at."""

    def __init__(
        self, baskets: Baskets, constraints: Constraints, is_pinned: bool, ladder: Ladder
    ) -> None:
        settings = baskets.settings
        most_rules = most_chosen_rules(settings, PINNED_GROWTH if is_pinned else 1)
        super().__init__(baskets, constraints, Budget(baskets, most_rules, ladder))
        self.is_pinned = is_pinned
        # A search for certain items, or for condensed itemsets, is one for the long ones too.
        self._chooses_size = not (settings.max_size or settings.condenses or baskets.wanted)

    @property
    def has_climbed(self) -> bool:
        return bool(self._budget.rungs.any())

    def collect(self, levels: Sequence[Level], parts: Iterable[Level]) -> Level | None:
        if not self._may_stop_at(levels[-1]):
            return super().collect(levels, parts)
        self.has_raised_support = False
        level = self._budget.admit_whole(levels, parts)
        if level is None:
            self.chosen_size = levels[-1].size
        return level

    def gives_up(self, levels: Sequence[Level]) -> bool:
        if self._may_stop_at(levels[-1]) and not self._budget.has_room_to_join(levels):
            self.chosen_size = levels[-1].size
            return True
        return super().gives_up(levels)

    def _may_stop_at(self, level: Level) -> bool:
        return self._chooses_size and level.size >= SURE_SIZE and not self._budget.is_exceeded

    @property
    def _last_size_to_climb_for(self) -> int | None:
        return SURE_SIZE if self._chooses_size else self.constraints.searched_size


class ChoosingSupport(Choosing):
    """Chooses one round support for all the baskets."""

    def __init__(self, baskets: Baskets, constraints: Constraints, is_pinned: bool) -> None:
        self._segments = baskets.segments
        self._supports = thresholds.support_ladder(baskets.settings, baskets.segments.n_baskets)
        ladder = Ladder(len(self._supports), self._min_counts_at)
        super().__init__(baskets, constraints, is_pinned, ladder)

    @property
    def support(self) -> thresholds.Support:
        """The support that the search has come to."""
        return self._supports[self._budget.rungs.item()]

    def _min_counts_at(self, rungs: Ints) -> Ints:
        min_counts = self._supports[rungs.item()].min_counts(self._segments.n_baskets)
        return np.where(self._segments.is_too_small, thresholds.NEVER, min_counts)


class ChoosingCounts(Choosing):
    """Chooses a count for each segment, so that a huge or explosive one raises no other's."""

    def __init__(self, baskets: Baskets, constraints: Constraints, is_pinned: bool) -> None:
        ladder = Ladder.of_counts(baskets, baskets.segments.min_counts, is_climbed_apart=True)
        super().__init__(baskets, constraints, is_pinned, ladder)


class GeneratorsOnly(Plan):
    """Goes on from the generators alone. `condensed.closures` works out the rest from them."""

    def __init__(self, baskets: Baskets, constraints: Constraints) -> None:
        super().__init__(baskets, constraints)
        self.counted: list[Level] = []
        """Each level from 1 as it was counted, with its itemsets that are not generators."""

    @property
    def may_condense(self) -> bool:
        return False

    def needed_of_parents(self, levels: Sequence[Level]) -> list[Flags]:
        return []  # A generator that lacks a wanted item may have it in its closure.

    def carry_on(self, levels: Sequence[Level], collected: Level) -> Level:
        self.counted.append(collected)
        return collected[collected.is_generator]


def first_plan(baskets: Baskets, constraints: Constraints, is_pinned: bool) -> Plan:
    """Choose how to search. A support that `is_pinned` was chosen earlier, and may have to rise."""
    settings = baskets.settings
    if settings.has_support and not is_pinned:
        return EveryItemset(baskets, constraints)
    # Only a job that was pinned to a share has one for all its segments.
    if settings.by and settings.min_support is None:
        return ChoosingCounts(baskets, constraints, is_pinned)
    return ChoosingSupport(baskets, constraints, is_pinned)


def plan_after(abandoned: Plan, baskets: Baskets) -> GeneratorsOnly | None:
    """Choose how to search `baskets` again after a plan gave up. None means that nothing fits."""
    if abandoned.may_condense:
        return GeneratorsOnly(baskets, abandoned.constraints)
    return None
