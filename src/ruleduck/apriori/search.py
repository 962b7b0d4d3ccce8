"""Finds the frequent itemsets, each level from the one before.

>>> from ruleduck.apriori import little_shop
>>> with little_shop.opened() as (engine, baskets):
...     levels = frequent_levels(engine, baskets)

Level 1 is the items that are in at least two of the little shop's baskets. Eggs are in only one.

>>> little_shop.show(levels[:2])
{jam} 3
{tea} 3
{butter} 4
{bread} 5

Those give six candidate pairs, of which {tea, butter} proves too rare.

>>> little_shop.show(levels[:3])
{jam, tea} 2
{jam, butter} 2
{jam, bread} 2
{tea, bread} 2
{butter, bread} 4

The pairs give two candidates, and one of them is frequent. It has no sibling to be joined with, so
the search ends there.

>>> little_shop.show(levels)
{jam, butter, bread} 2
"""

import time
from collections.abc import Iterator

import numpy as np

from ruleduck.apriori import layouts
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.candidates import Batch, Candidates
from ruleduck.apriori.covers import Covers
from ruleduck.apriori.level import Level
from ruleduck.apriori.level_log import LevelLog
from ruleduck.apriori.pairs import PairCounter
from ruleduck.apriori.plans import EveryItemset, Plan
from ruleduck.apriori.steering import limits
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.engines import Engine
from ruleduck.errors import counted
from ruleduck.journal import Journal, Unheard


def frequent_levels(engine: Engine, baskets: Baskets) -> list[Level]:
    """Find every frequent itemset at the baskets' own thresholds, and keep no record of how."""
    plan = EveryItemset(baskets, Constraints(baskets))
    search = Search(engine, plan, Unheard(), LevelLog(time.perf_counter()))
    search.run()
    if not search.is_complete:
        raise limits.too_many_itemsets(baskets.settings)
    return search.levels


def frequent_items(baskets: Baskets) -> Level:
    """Make level 1. The items were counted when the baskets were coded."""
    items = baskets.items
    codes = np.flatnonzero(baskets.is_frequent_item)
    # An item's only subset is the empty itemset of its segment.
    subsets = items.segments[np.newaxis, codes]
    return Level.roots(baskets.segments.n_baskets).above(subsets, codes, items.counts[codes])


class Search:
    """One climb through the levels, by one plan."""

    def __init__(self, engine: Engine, plan: Plan, journal: Journal, log: LevelLog) -> None:
        self.plan = plan
        self.levels = [Level.roots(plan.baskets.segments.n_baskets)]
        """`levels[k]` holds the frequent itemsets of size k."""
        self.is_complete = False
        """It stays false if the plan gives up."""
        self._engine = engine
        self._journal = journal
        self._log = log
        self._covers: Covers | None = None
        self._n_candidates = 0
        """It counts those of the level that is under way."""

    def run(self) -> None:
        """Add levels until one has no candidates, or the plan gives up."""
        self.is_complete = self._add_levels()
        if self._covers is not None:
            self._covers.drop()

    def _add_levels(self) -> bool:
        """Return whether every level was found."""
        while self._may_grow():
            size = len(self.levels)
            self._journal.starting(f"Counting itemsets of {counted(size, 'item')}")
            self._n_candidates = 0
            collected = self.plan.collect(self.levels, self._count_level(size))
            if collected is None:
                return False
            level = self.plan.carry_on(self.levels, collected)
            if size == 1 or self._n_candidates:
                self._report(level)
            if len(level) == 0:
                break
            self.levels.append(level)
            if self.plan.gives_up(self.levels):
                return False
        return True

    def _may_grow(self) -> bool:
        last = self.levels[-1]
        if last.size == self.plan.constraints.searched_size:
            return False
        return last.size == 0 or bool(last.later_siblings.any())

    def _count_level(self, size: int) -> Iterator[Level]:
        """Return the frequent itemsets of the next size in parts, each counted when it is taken."""
        if size == 1:
            self._n_candidates = len(self.plan.baskets.items)
            return iter([frequent_items(self.plan.baskets)])
        if size == 2:
            singles = self.levels[1]
            constraints = self.plan.constraints
            return (constraints.without_barred_pairs(part, singles) for part in self._count_pairs())
        return self._count_candidates()

    def _count_pairs(self) -> Iterator[Level]:
        """Count straight from the baskets if they are sparse, and else like any other level."""
        baskets, singles = self.plan.baskets, self.levels[1]
        limits.check_basket_lengths(baskets, singles)
        counter = PairCounter(self._engine, baskets, singles)
        n_pairs = int(singles.later_siblings.sum())
        cost_by_covers = layouts.plain_cost(baskets, singles, singles.later_siblings)
        cost_by_covers += n_pairs * layouts.COST_PER_CANDIDATE
        if counter.cost < cost_by_covers:
            self._n_candidates = n_pairs
            return counter.count()
        return self._count_candidates()

    def _count_candidates(self) -> Iterator[Level]:
        candidates = Candidates(
            level=self.levels[-1],
            below=self.levels[-2],
            baskets=self.plan.baskets,
            needed=self.plan.needed_of_parents(self.levels),
        )
        self._build_covers(candidates)
        return map(self._frequent_among, candidates)

    def _build_covers(self, candidates: Candidates) -> None:
        """Build the covers of just the parents of the candidates that must be counted."""
        n_itemsets = len(self.levels[-1])
        is_parent = np.zeros(n_itemsets, bool)
        n_children = np.zeros(n_itemsets, np.int64)
        for batch in candidates:
            left, right = batch.parents_to_count()
            is_parent[left] = True
            is_parent[right] = True
            np.add.at(n_children, left, 1)
        if is_parent.any():
            self._covers = layouts.covers_for(
                self._engine, self.plan.baskets, self.levels, self._covers, is_parent, n_children
            )

    def _frequent_among(self, batch: Batch) -> Level:
        self._n_candidates += len(batch.last_items)
        min_counts = self.plan.baskets.min_counts(batch.last_items)
        counts = batch.upper_bounds.copy()
        if batch.needs_counting.any():
            assert self._covers is not None
            left, right = batch.parents_to_count()
            counts[batch.needs_counting] = self._covers.count(left, right, int(min_counts.min()))
        is_frequent = counts >= min_counts
        return Level(
            subsets=batch.subsets.compress(is_frequent, axis=1),
            last_items=batch.last_items[is_frequent],
            counts=counts[is_frequent],
            is_generator=(counts < batch.upper_bounds)[is_frequent],
        )

    def _report(self, level: Level) -> None:
        statements = self._engine.take_sql()
        seconds = self._log.record(level.size, self._n_candidates, len(level), statements)
        message = (
            f"Level {level.size}: {len(level):,} frequent "
            f"of {counted(self._n_candidates, 'candidate')} ({seconds:.2f} s)"
        )
        if self.plan.has_raised_support:
            message += "; raised the support, so earlier levels shrink"
        self._journal.finished(message)
