"""Proposes the next level: join siblings, prune by subsets, and infer what counts it can."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Index, Level
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Flags, Ints, concatenated, ranges, runs_within

# Sizes are in subset indexes. A chunk fits the processor's cache, a batch is worth a statement,
# and a level that is not too large is kept rather than made twice.
CHUNK_CELLS = 1 << 19
CHUNKS_PER_BATCH = 16
KEPT_CELLS = 1 << 26


@dataclass(frozen=True)
class Batch:
    """Candidates whose subsets are all frequent, laid out like a `Level`."""

    subsets: Ints
    last_items: Ints
    upper_bounds: Ints
    needs_counting: Flags
    """If some subset is not a generator, the count is exactly the upper bound."""

    def parents_to_count(self) -> tuple[Ints, Ints]:
        return self.subsets[-1][self.needs_counting], self.subsets[-2][self.needs_counting]


class _Partners:
    """Each itemset's later siblings; or, for one that lacks a flag, just those that have it."""

    def __init__(self, level: Level, flags: Flags | None) -> None:
        self.lengths, self._starts = level.later_siblings, np.arange(1, len(level) + 1)
        self._pool = None
        if flags is not None:
            flagged = np.flatnonzero(flags)
            first, stop = np.searchsorted(flagged, [self._starts, self._starts + self.lengths])
            self.lengths = np.where(flags, self.lengths, stop - first)
            self._starts = np.where(flags, self._starts, len(level) + first)
            self._pool = np.concatenate([np.arange(len(level)), flagged])

    def pairs(self, run: slice) -> tuple[Ints, Ints]:
        left = np.arange(run.start, run.stop).repeat(self.lengths[run])
        right = ranges(self._starts[run], self.lengths[run])
        return left, right if self._pool is None else self._pool.take(right)


class Candidates:
    """The candidates above a level, in order and in batches. It can be iterated again."""

    def __init__(
        self, level: Level, below: Level, baskets: Baskets, needed: Sequence[Flags] = ()
    ) -> None:
        """For each of `needed`, one of a candidate's two parents must be flagged."""
        self._needed = needed
        self._level, self._threads = level, baskets.settings.threads
        self._index = Index(level, len(below), len(baskets.items))
        self._partners = _Partners(level, min(needed, key=np.sum, default=None))
        cells = self._partners.lengths * (level.size + 1)
        self._runs = runs_within(cells, CHUNK_CELLS)
        self._kept = list(self._batches()) if cells.sum() <= KEPT_CELLS else None

    def __iter__(self) -> Iterator[Batch]:
        return self._batches() if self._kept is None else iter(self._kept)

    def _batches(self) -> Iterator[Batch]:
        def chunk(run: slice) -> Batch:
            return self._infer(self._prune(*self._join(run)))

        for start in range(0, len(self._runs), CHUNKS_PER_BATCH):
            runs = self._runs[start : start + CHUNKS_PER_BATCH]
            yield Batch(*concatenated(list(in_parallel(chunk, runs, self._threads))))

    def _join(self, run: slice) -> tuple[Ints, Ints]:
        """Pair each itemset with the later ones that differ from it only in their last item."""
        left, right = self._partners.pairs(run)
        for flags in self._needed:
            is_wanted = flags.take(left) | flags.take(right)
            left, right = left[is_wanted], right[is_wanted]
        return left, right

    def _prune(self, left: Ints, right: Ints) -> Ints:
        """The subsets of those candidates whose subsets are all frequent."""
        level = self._level
        subsets = np.empty((level.size + 1, len(left)), np.int32)
        subsets[-1], subsets[-2] = left, right
        items = level.last_items.take(right)
        for position in range(level.size - 1):
            subsets[position] = self._index.find(level.subsets[position].take(left), items)
        return subsets.compress(subsets.min(axis=0) >= 0, axis=1)

    def _infer(self, subsets: Ints) -> Batch:
        level = self._level
        return Batch(
            subsets,
            last_items=level.last_items.take(subsets[-2]),
            upper_bounds=level.counts.take(subsets).min(axis=0),
            needs_counting=np.logical_and.reduce(level.is_generator.take(subsets)),
        )
