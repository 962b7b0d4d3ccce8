"""Finds the frequent itemsets, one level from the last."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ruleduck.apriori import layouts
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.candidates import Batch, Candidates
from ruleduck.apriori.covers import Covers
from ruleduck.apriori.level import Level
from ruleduck.apriori.limits import ItemsetLimit
from ruleduck.apriori.pairs import PairCounter
from ruleduck.arrays import Flags, Ints
from ruleduck.engines import Engine
from ruleduck.errors import counted
from ruleduck.journal import Journal

# Covers are laid out for good at level 3, when only that level's candidates are known.
LATER_CANDIDATES_PER_TRIPLE = 3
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

    def __init__(self, engine: Engine, baskets: Baskets, journal: Journal) -> None:
        self._engine, self._baskets, self._journal = engine, baskets, journal
        self._covers: Covers | None = None
        self._n_candidates = 0
        self.levels = [Level.roots(baskets.segments.n_baskets)]
        self.reports: list[LevelReport] = []

    def run(self, started: float) -> None:
        """Add levels until one has no candidates. Level 1 began when the source was opened."""
        limit = ItemsetLimit(self._engine, self._baskets, self.levels)
        while len(self.levels) - 1 != self._baskets.settings.max_size:
            size = len(self.levels)
            if size > 1 and not self.levels[-1].later_siblings.any():
                return
            self._journal.starting(f"Counting itemsets of {counted(size, 'item')}")
            self._n_candidates = 0
            level = Level.joined(list(limit.admit(self._next_level())))
            if size > 1 and not self._n_candidates:
                return
            self._report(level, time.perf_counter() - started)
            if not len(level):
                return
            self.levels.append(level)
            limit.look_ahead()
            started = time.perf_counter()

    def _next_level(self) -> Iterator[Level]:
        if len(self.levels) == 1:
            return iter([self._singles()])
        if len(self.levels) == 2:
            singles = self.levels[1]
            pairs = PairCounter(self._engine, self._baskets, singles)
            if pairs.cost < layouts.plain_cost(self._baskets, singles, singles.later_siblings):
                self._n_candidates = int(singles.later_siblings.sum())
                return pairs.count()
        candidates = Candidates(self.levels[-1], self.levels[-2], self._baskets)
        self._build_covers(candidates)
        return map(self._frequent, candidates)

    def _singles(self) -> Level:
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
        if not wanted.any():
            return
        if self._covers is not None:
            self._covers = self._covers.advance(level, children > 0)
        elif level.size == 1:
            self._covers = layouts.plain_covers(self._engine, self._baskets, level, wanted)
        else:
            self._covers = self._first_pair_covers(wanted, children)

    def _first_pair_covers(self, wanted: Flags, children: Ints) -> Covers:
        engine, baskets, (_, singles, pairs) = self._engine, self._baskets, self.levels
        triples = np.bincount(pairs.prefixes, children, len(singles)).astype(np.int64)
        load = (baskets, singles, triples * LATER_CANDIDATES_PER_TRIPLE)
        if layouts.projected_cost(*load) < layouts.plain_cost(*load):
            return layouts.projected_covers(engine, baskets, singles, pairs, wanted)
        in_pairs = np.bincount(pairs.subsets[:, wanted].ravel(), minlength=len(singles)) > 0
        return layouts.plain_covers(engine, baskets, singles, in_pairs).advance(pairs, children > 0)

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

    def _report(self, level: Level, seconds: float) -> None:
        statements = [f"-- {step}\n{sql};" for step, sql in self._engine.take_sql().items()]
        sql = "\n\n".join(statements) or NOTHING_TO_COUNT
        self.reports.append(LevelReport(level.size, self._n_candidates, len(level), seconds, sql))
        self._journal.finished(
            f"Level {level.size}: {len(level):,} frequent "
            f"of {counted(self._n_candidates, 'candidate')} ({seconds:.2f} s)"
        )
