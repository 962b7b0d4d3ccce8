"""Proposes the next level: it joins siblings, prunes by subsets, and infers what counts it can.

These are the little shop's frequent pairs:

>>> from ruleduck.apriori import little_shop
>>> baskets, levels = little_shop.searched()
>>> pairs = little_shop.itemsets(levels[:3])
>>> pairs
['{jam, tea}', '{jam, butter}', '{jam, bread}', '{tea, bread}', '{butter, bread}']

The *join* puts together every two itemsets that differ only in their last item. They are the left
and the right parent of a candidate.

>>> candidates = Candidates(levels[2], levels[1], baskets)
>>> left, right = candidates.join(slice(0, len(pairs)))
>>> for one, other in zip(left, right):
...     print(pairs[one], "+", pairs[other])
{jam, tea} + {jam, butter}
{jam, tea} + {jam, bread}
{jam, butter} + {jam, bread}

The *prune* looks up each candidate's other subsets. {tea, butter} is not frequent, so
{jam, tea, butter} cannot be, and it goes uncounted. Two candidates are left, with these subsets:

>>> subsets = candidates.prune(left, right)
>>> for of_candidate in subsets.T:
...     print(*(pairs[subset] for subset in of_candidate))
{tea, bread} {jam, bread} {jam, tea}
{butter, bread} {jam, bread} {jam, butter}

Some counts can be *inferred*. Every basket with butter has bread, so {jam, butter, bread} is in
the same two baskets as {jam, butter}. Only {jam, tea, bread} has to be counted.

>>> batch = candidates.infer(subsets)
>>> batch.upper_bounds.tolist(), batch.needs_counting.tolist()
([2, 2], [True, False])
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import LEFT_PARENT, RIGHT_PARENT, Index, Level
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Flags, Ints, concatenated_fields, ranges, runs_within

# A cell is one subset of one candidate. A chunk fits the processor's cache, a batch is worth a
# statement, and candidates that are not too many are kept rather than made twice.
CHUNK_CELLS = 1 << 19
CHUNKS_PER_BATCH = 16
KEPT_CELLS = 1 << 26


class Parents(NamedTuple):
    """The two itemsets that were joined for each candidate, as indexes into their level."""

    left: Ints
    right: Ints


@dataclass(frozen=True)
class Batch:
    """Candidates whose subsets are all frequent, laid out like a `Level`."""

    subsets: Ints
    last_items: Ints
    upper_bounds: Ints
    """The count of each candidate's rarest subset."""
    needs_counting: Flags
    """If some subset is not a generator, this is false, and the count is the upper bound."""

    def parents_to_count(self) -> Parents:
        return Parents(
            left=self.subsets[LEFT_PARENT][self.needs_counting],
            right=self.subsets[RIGHT_PARENT][self.needs_counting],
        )


class Candidates:
    """The candidates above a level, in order and in batches. They can be iterated again."""

    def __init__(
        self, level: Level, below: Level, baskets: Baskets, needed: Sequence[Flags] = ()
    ) -> None:
        """For each of `needed`, one of a candidate's two parents must be flagged."""
        self._level = level
        self._needed = needed
        self._threads = baskets.settings.threads
        self._index = Index(level, n_prefixes=len(below), n_items=len(baskets.items))

        self._siblings = _LaterSiblings(level)
        if needed:  # The rarest flag rules out most joins before they are made.
            self._siblings = _FlaggedSiblings(level, min(needed, key=np.sum))

        cells = self._siblings.lengths * (level.size + 1)
        self._chunks = runs_within(cells, CHUNK_CELLS)
        self._kept = list(self._batches()) if cells.sum() <= KEPT_CELLS else None

    def __iter__(self) -> Iterator[Batch]:
        if self._kept is None:
            return self._batches()
        return iter(self._kept)

    def join(self, chunk: slice) -> Parents:
        """Pair each itemset of a chunk with the later ones that differ only in their last item."""
        left, right = self._siblings.pairs(chunk)
        for flags in self._needed:
            is_wanted = flags.take(left) | flags.take(right)
            left, right = left[is_wanted], right[is_wanted]
        return Parents(left, right)

    def prune(self, left: Ints, right: Ints) -> Ints:
        """Return the subsets of those candidates whose subsets are all frequent, a column each."""
        level = self._level
        subsets = np.empty((level.size + 1, len(left)), np.int32)
        subsets[LEFT_PARENT] = left
        subsets[RIGHT_PARENT] = right

        # Each other subset is the left parent less one item, with the candidate's last item added.
        last_items = level.last_items.take(right)
        for position in range(level.size - 1):
            prefixes = level.subsets[position].take(left)
            subsets[position] = self._index.find(prefixes, last_items)

        are_all_frequent = subsets.min(axis=0) >= 0  # The index gives -1 for one that is not.
        return subsets.compress(are_all_frequent, axis=1)

    def infer(self, subsets: Ints) -> Batch:
        """Work out what the subsets already say about each candidate's count."""
        level = self._level
        return Batch(
            subsets,
            last_items=level.last_items.take(subsets[RIGHT_PARENT]),
            upper_bounds=level.counts.take(subsets).min(axis=0),
            needs_counting=np.logical_and.reduce(level.is_generator.take(subsets)),
        )

    def _batches(self) -> Iterator[Batch]:
        for start in range(0, len(self._chunks), CHUNKS_PER_BATCH):
            chunks = self._chunks[start : start + CHUNKS_PER_BATCH]
            yield self._propose_together(chunks)

    def _propose_together(self, chunks: Sequence[slice]) -> Batch:
        parts = list(in_parallel(self._propose, chunks, self._threads))
        return Batch(**concatenated_fields(parts))

    def _propose(self, chunk: slice) -> Batch:
        left, right = self.join(chunk)
        return self.infer(self.prune(left, right))


class _LaterSiblings:
    """Says whom each itemset is joined with. Siblings lie together, so that is a range."""

    def __init__(self, level: Level) -> None:
        self.starts: Ints = np.arange(1, len(level) + 1)
        self.lengths = level.later_siblings

    def pairs(self, chunk: slice) -> Parents:
        return Parents(
            left=np.arange(chunk.start, chunk.stop).repeat(self.lengths[chunk]),
            right=ranges(self.starts[chunk], self.lengths[chunk]),
        )


class _FlaggedSiblings(_LaterSiblings):
    """Joins an itemset that lacks a flag with just those later siblings that have it."""

    def __init__(self, level: Level, flags: Flags) -> None:
        super().__init__(level)
        # The ranges are now within a pool: all the itemsets, and then the flagged ones again.
        flagged = np.flatnonzero(flags)
        self._pool = np.concatenate([np.arange(len(level)), flagged])
        flagged_starts = np.searchsorted(flagged, self.starts)
        flagged_stops = np.searchsorted(flagged, self.starts + self.lengths)
        self.starts = np.where(flags, self.starts, len(level) + flagged_starts)
        self.lengths = np.where(flags, self.lengths, flagged_stops - flagged_starts)

    def pairs(self, chunk: slice) -> Parents:
        left, places_in_pool = super().pairs(chunk)
        return Parents(left, self._pool.take(places_in_pool))
