"""The frequent itemsets of one size, as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ruleduck.arrays import Flags, Ints, concatenated

# A table with a cell per prefix and item finds itemsets ten times faster than a binary search.
MOST_TABLE_CELLS = 1 << 24


@dataclass(frozen=True)
class Level:
    """Itemsets in lexical order of their item codes. An itemset's index is its identity.

    `subsets[p, i]` is the index, one level down, of itemset `i` without its item at position
    `p`. The last row is therefore its prefix. Level 0 has one empty itemset for each segment.
    """

    subsets: Ints
    last_items: Ints
    counts: Ints
    is_generator: Flags

    @classmethod
    def roots(cls, n_baskets: Ints) -> "Level":
        n = len(n_baskets)
        return cls(
            np.empty((0, n), np.int32), np.full(n, -1, np.int32), n_baskets, np.ones(n, bool)
        )

    @classmethod
    def joined(cls, parts: Sequence["Level"]) -> "Level":
        """Parts of a level as one, in order."""
        columns = concatenated(parts)
        keys = columns[0][-1].astype(np.int64) << 32 | columns[1]
        if (keys[1:] < keys[:-1]).any():
            order = np.argsort(keys)
            columns = [column.take(order, axis=-1) for column in columns]
        return cls(*columns)

    def above(self, subsets: Ints, last_items: Ints, counts: Ints) -> "Level":
        """The next level, from its itemsets' subsets in this one."""
        is_generator = counts < self.counts.take(subsets).min(axis=0)
        return Level(subsets.astype(np.int32), last_items.astype(np.int32), counts, is_generator)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, chosen: Flags) -> "Level":
        if chosen.all():
            return self
        columns = self.subsets, self.last_items, self.counts, self.is_generator
        return Level(*(column.compress(chosen, axis=-1) for column in columns))

    @property
    def size(self) -> int:
        return len(self.subsets)

    @property
    def prefixes(self) -> Ints:
        prefixes: Ints = self.subsets[-1]
        return prefixes

    @cached_property
    def later_siblings(self) -> Ints:
        """How many itemsets after each one share its prefix."""
        ends = np.cumsum(np.bincount(self.prefixes))
        return ends.take(self.prefixes) - np.arange(1, len(self) + 1)


class Index:
    """Finds the itemsets of a level by their prefix and last item."""

    def __init__(self, level: Level, n_prefixes: int, n_items: int) -> None:
        is_last = np.bincount(level.last_items, minlength=n_items) > 0
        # Items that end no itemset share column 0, which stays empty.
        self._columns = np.cumsum(is_last) * is_last
        self._width = int(is_last.sum()) + 1
        self._keys = self._key(level.prefixes, level.last_items)
        self._table = None
        if n_prefixes * self._width <= MOST_TABLE_CELLS:
            self._table = np.zeros(n_prefixes * self._width, np.int32)
            self._table[self._keys] = np.arange(1, len(level) + 1, dtype=np.int32)

    def find(self, prefixes: Ints, items: Ints) -> Ints:
        """The index of each itemset, or -1 for one that is not frequent."""
        keys = self._key(prefixes, items)
        if self._table is not None:
            return self._table.take(keys) - 1
        places = np.searchsorted(self._keys, keys).astype(np.int32)
        return np.where(self._keys.take(places, mode="clip") == keys, places, -1)

    def _key(self, prefixes: Ints, items: Ints) -> Ints:
        keys: Ints = np.multiply(prefixes, self._width, dtype=np.int64)
        keys += self._columns.take(items)
        return keys


def members(levels: Sequence[Level], values: Ints) -> Iterator[Ints]:
    """For each level from 1, a row per itemset with the value of each of its items."""
    rows = np.empty((len(levels[0]), 0), values.dtype)
    for level in levels[1:]:
        rows = np.column_stack([rows.take(level.prefixes, axis=0), values.take(level.last_items)])
        yield rows


def reaching(levels: Sequence[Level], min_counts: Ints) -> list[Level]:
    """The levels at a higher threshold, which is given for each item."""
    found, new_indexes = [levels[0]], None
    for level in levels[1:]:
        chosen = level.counts >= min_counts.take(level.last_items)
        if not chosen.any():
            break
        level = level[chosen]
        found.append(
            level if new_indexes is None else replace(level, subsets=new_indexes[level.subsets])
        )
        new_indexes = None if chosen.all() else np.cumsum(chosen, dtype=np.int32) - 1
    return found


def closed_and_maximal(level: Level, above: Level | None = None) -> tuple[Flags, Flags]:
    """Which itemsets have no superset with the same count, and which have no frequent one."""
    is_closed, is_maximal = np.ones((2, len(level)), bool)
    if above is not None:
        for subsets in above.subsets:
            is_maximal[subsets] = False
            is_closed[subsets[level.counts.take(subsets) == above.counts]] = False
    return is_closed, is_maximal
