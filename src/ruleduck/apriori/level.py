"""A level is the frequent itemsets of one size, as arrays.

The little shop has four frequent items and five frequent pairs:

>>> from ruleduck.apriori import little_shop
>>> _, levels = little_shop.searched()
>>> little_shop.itemsets(levels[:2])
['{jam}', '{tea}', '{butter}', '{bread}']
>>> little_shop.itemsets(levels[:3])
['{jam, tea}', '{jam, butter}', '{jam, bread}', '{tea, bread}', '{butter, bread}']

A level does not list each itemset's items. It has the last item, and the index of the rest, the
*prefix*, one level down. The first three pairs are *siblings*, as they share the prefix {jam}.

>>> pairs = levels[2]
>>> pairs.prefixes.tolist(), pairs.last_items.tolist()
([0, 0, 0, 1, 2], [1, 2, 3, 3, 3])

An itemset is a *generator* if it is in fewer baskets than each of its subsets. The last pair is
not one: butter is in four baskets, and all of those hold bread too.

>>> pairs.counts.tolist(), pairs.is_generator.tolist()
([2, 2, 2, 2, 4], [True, True, True, True, False])
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ruleduck.arrays import Flags, Ints, concatenated_fields, paired

# A table with a cell per prefix and item finds itemsets ten times faster than a binary search.
MOST_TABLE_CELLS = 1 << 24

# An itemset's left parent lacks its last item, and its right parent lacks the one before that.
# They are these rows of `subsets`.
LEFT_PARENT = -1
RIGHT_PARENT = -2


@dataclass(frozen=True)
class Level:
    """The itemsets are in lexical order of their item codes, and each is known by its index."""

    subsets: Ints
    """`subsets[p, i]` is the index, one level down, of itemset `i` without position `p`."""
    last_items: Ints
    counts: Ints
    is_generator: Flags

    @classmethod
    def roots(cls, n_baskets: Ints) -> "Level":
        """Make level 0. It has an empty itemset for each segment, which all its baskets hold."""
        n_segments = len(n_baskets)
        return cls(
            subsets=np.empty((0, n_segments), np.int32),
            last_items=np.full(n_segments, -1, np.int32),
            counts=n_baskets,
            is_generator=np.ones(n_segments, bool),
        )

    @classmethod
    def from_parts(cls, parts: Sequence["Level"]) -> "Level":
        """Put the parts of a level together, whatever order they were counted in."""
        columns = concatenated_fields(parts)
        keys = paired(columns["subsets"][LEFT_PARENT], columns["last_items"])
        if (keys[1:] < keys[:-1]).any():
            order = np.argsort(keys)
            columns = {name: column.take(order, axis=-1) for name, column in columns.items()}
        return cls(**columns)

    def above(self, subsets: Ints, last_items: Ints, counts: Ints) -> "Level":
        """Make the next level, of itemsets whose `subsets` are in this one."""
        is_generator = counts < self.counts.take(subsets).min(axis=0)
        return Level(subsets.astype(np.int32), last_items.astype(np.int32), counts, is_generator)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, is_chosen: Flags) -> "Level":
        if is_chosen.all():
            return self
        return Level(
            subsets=self.subsets.compress(is_chosen, axis=1),
            last_items=self.last_items.compress(is_chosen),
            counts=self.counts.compress(is_chosen),
            is_generator=self.is_generator.compress(is_chosen),
        )

    @property
    def size(self) -> int:
        """The number of items in each itemset."""
        return len(self.subsets)

    @property
    def prefixes(self) -> Ints:
        """The index, one level down, of each itemset without its last item."""
        prefixes: Ints = self.subsets[LEFT_PARENT]
        return prefixes

    @cached_property
    def later_siblings(self) -> Ints:
        """The number of itemsets after each one that share its prefix."""
        family_ends = np.cumsum(np.bincount(self.prefixes))
        return family_ends.take(self.prefixes) - np.arange(1, len(self) + 1)


class Index:
    """Finds the itemsets of a level by their prefix and last item."""

    def __init__(self, level: Level, n_prefixes: int, n_items: int) -> None:
        # Picture a table with a row for each prefix, and a column for each item that ends an
        # itemset. The other items share column 0, which stays empty. A key is a cell's number.
        ends_an_itemset = np.bincount(level.last_items, minlength=n_items) > 0
        self._column_of_item = np.cumsum(ends_an_itemset) * ends_an_itemset
        self._n_columns = int(ends_an_itemset.sum()) + 1
        self._keys = self._keys_of(level.prefixes, level.last_items)

        self._table = None
        n_cells = n_prefixes * self._n_columns
        if n_cells <= MOST_TABLE_CELLS:
            # A cell holds its itemset's index plus one, as memory that stays zero costs nothing.
            self._table = np.zeros(n_cells, np.int32)
            self._table[self._keys] = np.arange(1, len(level) + 1, dtype=np.int32)

    def find(self, prefixes: Ints, items: Ints) -> Ints:
        """Return the index of each itemset, or -1 for one that is not in the level."""
        keys = self._keys_of(prefixes, items)
        if self._table is not None:
            return self._table.take(keys) - 1
        places = np.searchsorted(self._keys, keys).astype(np.int32)
        is_found = self._keys.take(places, mode="clip") == keys
        return np.where(is_found, places, -1)

    def _keys_of(self, prefixes: Ints, items: Ints) -> Ints:
        keys: Ints = np.multiply(prefixes, self._n_columns, dtype=np.int64)
        keys += self._column_of_item.take(items)
        return keys


def members(levels: Sequence[Level], values: Ints) -> Iterator[Ints]:
    """For each level from 1, yield a row per itemset with the value of each of its items."""
    rows = np.empty((len(levels[0]), 0), values.dtype)
    for level in levels[1:]:
        of_prefixes = rows.take(level.prefixes, axis=0)
        rows = np.column_stack([of_prefixes, values.take(level.last_items)])
        yield rows


def reaching(levels: Sequence[Level], min_counts: Ints) -> list[Level]:
    """Return what is left of the levels at a higher threshold, which is given for each item."""
    remaining = [levels[0]]
    new_indexes_below = None  # None means that the level below lost nothing.
    for level in levels[1:]:
        stays = level.counts >= min_counts.take(level.last_items)
        if not stays.any():
            break
        kept = level[stays]
        if new_indexes_below is not None:
            kept = replace(kept, subsets=new_indexes_below[kept.subsets])
        remaining.append(kept)
        new_indexes_below = None if stays.all() else np.cumsum(stays, dtype=np.int32) - 1
    return remaining


class SupersetFlags(NamedTuple):
    """What the supersets of each of some itemsets say about it."""

    is_closed: Flags
    """No superset has the same count."""
    is_maximal: Flags
    """No superset is frequent."""


def superset_flags(levels: Sequence[Level], size: int) -> SupersetFlags:
    """Judge the itemsets of one size by the level above, if there is one."""
    level = levels[size]
    is_closed = np.ones(len(level), bool)
    is_maximal = np.ones(len(level), bool)
    if size + 1 < len(levels):
        above = levels[size + 1]
        for subsets in above.subsets:
            is_maximal[subsets] = False
            has_same_count = level.counts.take(subsets) == above.counts
            is_closed[subsets[has_same_count]] = False
    return SupersetFlags(is_closed, is_maximal)
