"""Finds the frequent itemsets, one level from the last."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ruleduck.apriori import layouts
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.steering.budget import Budget
from ruleduck.apriori.candidates import Batch, Candidates
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.apriori.covers import Covers
from ruleduck.apriori.level import Level
from ruleduck.apriori.steering.limits import ItemsetLimit, check_basket_lengths
from ruleduck.apriori.pairs import PairCounter
from ruleduck.arrays import Ints
from ruleduck.engines import Engine
from ruleduck.errors import counted
from ruleduck.journal import Journal

NOTHING_TO_COUNT = "-- Every count at this level followed from the level below."


@dataclass(frozen=True)
class LevelReport:
    """A row of `levels`."""

    size: int
    candidates: int
    frequent: int
    seconds: float
    sql: str


class Search:
    """`levels[k]` holds the frequent itemsets of size k."""

    def __init__(
        self,
        engine: Engine,
        baskets: Baskets,
        constraints: Constraints,
        journal: Journal,
        budget: Budget | None = None,
        wholes: list[Level] | None = None,
        may_condense: bool = False,
    ) -> None:
        """With a `budget`, early levels may hold more than is frequent in the end.

        With a list for `wholes`, each level goes there whole, and only its generators go on.
        """
        self._engine, self._baskets, self._journal = engine, baskets, journal
        self._constraints, self._budget, self._wholes = constraints, budget, wholes
        self._covers: Covers | None = None
        self._n_candidates, self._has_raised_support = 0, False
        self.levels = [Level.roots(baskets.segments.n_baskets)]
        # Generators say nothing of an itemset that could not hold an item with its ancestor.
        may_condense = may_condense and baskets.settings.condenses and not baskets.ancestors
        self._limit = ItemsetLimit(
            baskets.settings.max_itemsets, self.levels, constraints.searched_size, may_condense
        )

    @property
    def min_counts(self) -> Ints:
        return self._baskets.segments.min_counts

    def run(self, started: float, reports: list[LevelReport]) -> None:
        """Add levels until one has no candidates. The reports of an earlier search are added to."""
        while len(self.levels) - 1 != self._constraints.searched_size:
            size = len(self.levels)
            if size > 1 and not self.levels[-1].later_siblings.any():
                return
            self._journal.starting(f"Counting itemsets of {counted(size, 'item')}")
            self._n_candidates, self._has_raised_support = 0, False
            level = self._admitted(self._next_level())
            if size > 1 and not self._n_candidates:
                return
            self._report(level, time.perf_counter() - started, reports)
            if not len(level):
                return
            self.levels.append(level)
            if self._budget is None or self._budget.is_exceeded:
                self._limit.look_ahead()
            started = time.perf_counter()

    def drop_covers(self) -> None:
        if self._covers is not None:
            self._covers.drop()

    def _admitted(self, parts: Iterator[Level]) -> Level:
        if len(self.levels) == 2:
            parts = (self._constraints.without_barred_pairs(each, self.levels[1]) for each in parts)
        if self._budget is None or self._budget.is_exceeded:
            level = Level.joined(list(self._limit.admit(parts)))
        else:
            rung = self._budget.rung
            level = self._budget.admit(self.levels, parts, self._constraints.searched_size)
            self._baskets = self._baskets.at(self._budget.min_counts)
            self._has_raised_support = self._budget.rung > rung and level.size > 1
        if self._wholes is None:
            return self._constraints.without_dead_ends(self.levels, level)
        self._wholes.append(level)
        return level[level.is_generator]

    def _next_level(self) -> Iterator[Level]:
        if len(self.levels) == 1:
            return iter([self.singles()])
        if len(self.levels) == 2:
            singles = self.levels[1]
            check_basket_lengths(self._engine, self._baskets, singles)
            pairs = PairCounter(self._engine, self._baskets, singles)
            n_pairs = int(singles.later_siblings.sum())
            by_covers = layouts.plain_cost(self._baskets, singles, singles.later_siblings)
            if pairs.cost < by_covers + n_pairs * layouts.COST_PER_CANDIDATE:
                self._n_candidates = n_pairs
                return pairs.count()
        needed = self._constraints.joinable(self.levels) if self._wholes is None else []
        candidates = Candidates(self.levels[-1], self.levels[-2], self._baskets, needed)
        self._build_covers(candidates)
        return map(self._frequent, candidates)

    def singles(self) -> Level:
        """The first level, whether or not it is within the limit."""
        items = self._baskets.items
        self._n_candidates = len(items)
        codes = np.flatnonzero(items.counts >= self._baskets.min_counts(np.arange(len(items))))
        return self.levels[0].above(items.segments[None, codes], codes, items.counts[codes])

    def _build_covers(self, candidates: Candidates) -> None:
        """Build the covers of just those itemsets that parent a candidate to be counted."""
        level = self.levels[-1]
        children = np.zeros(len(level), np.int64)
        wanted = np.zeros(len(level), bool)
        for batch in candidates:
            left, right = batch.parents_to_count()
            np.add.at(children, left, 1)
            wanted[left] = wanted[right] = True
        if wanted.any():
            self._covers = layouts.covers_for(
                self._engine, self._baskets, self.levels, self._covers, wanted, children
            )

    def _frequent(self, batch: Batch) -> Level:
        counts, min_counts = batch.upper_bounds.copy(), self._baskets.min_counts(batch.last_items)
        self._n_candidates += len(counts)
        if batch.needs_counting.any():
            assert self._covers is not None
            least = int(min_counts.min())
            counts[batch.needs_counting] = self._covers.count(*batch.parents_to_count(), least)
        frequent = counts >= min_counts
        return Level(
            batch.subsets.compress(frequent, axis=1),
            batch.last_items[frequent],
            counts[frequent],
            is_generator=(counts < batch.upper_bounds)[frequent],
        )

    def _report(self, level: Level, seconds: float, reports: list[LevelReport]) -> None:
        statements = [f"-- {step}\n{sql};" for step, sql in self._engine.take_sql().items()]
        sql = "\n\n".join(statements) or NOTHING_TO_COUNT
        report = LevelReport(level.size, self._n_candidates, len(level), seconds, sql)
        for earlier in reports[level.size - 1 : level.size]:
            shown = earlier.sql if level.size == 1 else sql
            report = replace(report, seconds=earlier.seconds + seconds, sql=shown)
        reports[level.size - 1 : level.size] = [report]
        self._journal.finished(
            f"Level {level.size}: {len(level):,} frequent "
            f"of {counted(self._n_candidates, 'candidate')} ({seconds:.2f} s)"
            + "; raised the support, so earlier levels shrink"
            * self._has_raised_support
        )
