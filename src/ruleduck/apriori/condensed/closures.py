"""Knows the count of every frequent itemset from the generators alone.

Every itemset has the same baskets as some generator within it. A *step* leads from a generator
and an item to such a generator for their union, so an itemset is found by stepping through its
items. The items whose steps keep a generator's count are its closure.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level, SupersetFlags, members
from ruleduck.apriori.steering.limits import Refusal, set_by
from ruleduck.arrays import Ints, ranges

STEPS_PER_ITEMSET = 5
# A table with a cell per generator and item is several times faster than a binary search.
MOST_TABLE_CELLS = 1 << 25


class Closures:
    """Generators are numbered through all the levels, from the empty one of each segment."""

    def __init__(self, baskets: Baskets, levels: Sequence[Level], counted: Sequence[Level]) -> None:
        """`levels` hold the generators, and `counted[k]` the frequent candidates above level k."""
        self._levels, self._n_items = levels, max(len(baskets.items), 1)
        self._most_steps = STEPS_PER_ITEMSET * baskets.settings.max_itemsets
        self._firsts = np.cumsum([0, *map(len, levels)])
        self.counts = np.concatenate([level.counts for level in levels])
        self.sizes = np.repeat(np.arange(len(levels)), np.diff(self._firsts))
        self._keys = self.targets = np.empty(0, np.int64)
        cells = len(self.counts) * self._n_items
        self._table = np.full(cells, -1, np.int32) if cells <= MOST_TABLE_CELLS else None

        codes = np.arange(len(baskets.items), dtype=np.int32)
        for size, items in enumerate([np.empty((len(levels[0]), 0), int), *members(levels, codes)]):
            own = np.arange(len(items)).repeat(size) + self._firsts[size]
            found = [(own, items.ravel(), own), *self._inherited(size, items)]
            if size < len(counted):
                found += self._counted(counted[size], items)
            sources, added, targets = map(np.concatenate, zip(*found, strict=True))
            keys, firsts = np.unique(sources * self._n_items + added, return_index=True)
            self._keys = np.concatenate([self._keys, keys])
            self.targets = np.concatenate([self.targets, targets.take(firsts)])
            if self._table is not None:
                self._table[keys] = targets.take(firsts)

        self.sources, self.items = np.divmod(self._keys, self._n_items)
        self.keeps_count = self.counts.take(self.targets) == self.counts.take(self.sources)
        self.closure_sizes = np.bincount(self.sources[self.keeps_count], minlength=len(self.counts))
        self.is_maximal = (
            np.bincount(self.sources, minlength=len(self.counts)) == self.closure_sizes
        )

    def step(self, generators: Ints, items: Ints) -> Ints:
        """-1 where the union is not frequent."""
        keys = np.multiply(generators, self._n_items, dtype=np.int64) + items
        if self._table is not None:
            return self._table.take(keys)
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys.take(places) == keys, self.targets.take(places), -1)

    def walk(self, starts: Ints, itemsets: Ints) -> Ints:
        """A generator for each start with a row of items added. The union must be frequent."""
        generators = starts.astype(np.int64)
        for items in itemsets.T:
            generators = self.step(generators, items)
        return generators

    def closures_by_size(self) -> Iterator[tuple[Ints, Ints]]:
        """Generators, and a row of items for the closure of each."""
        items, ends = self.items[self.keeps_count], np.cumsum(self.closure_sizes)
        for size in np.unique(self.closure_sizes):
            generators = np.flatnonzero(self.closure_sizes == size)
            yield generators, items[ends[generators, None] - size + np.arange(size)]

    def flags(self, generators: Ints, size: int) -> SupersetFlags:
        """Whether the itemsets of a size that led to these generators are closed, and maximal."""
        is_closed = self.closure_sizes.take(generators) == size
        return SupersetFlags(is_closed, is_closed & self.is_maximal.take(generators))

    def flags_of_level(self, size: int) -> SupersetFlags:
        return self.flags(np.arange(*self._firsts[size : size + 2]), size)

    def _counted(self, above: Level, items: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Steps to a candidate. One that is no generator has the baskets of its rarest subset."""
        below, first = self._levels[above.size - 1], self._firsts[above.size - 1]
        rarest = below.counts.take(above.subsets).argmin(axis=0)
        targets = np.where(
            above.is_generator,
            self._firsts[above.size] + np.cumsum(above.is_generator) - 1,
            first + above.subsets[rarest, np.arange(len(above))],
        )
        added = np.column_stack([items.take(above.prefixes, axis=0), above.last_items])
        for position, subsets in enumerate(above.subsets):
            yield first + subsets, added[:, position], targets

    def _inherited(self, size: int, items: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Steps that no candidate stood for, as the item already makes a subset no generator."""
        if not size:
            return
        sources, added = np.divmod(self._keys, self._n_items)
        shrinks = np.flatnonzero(
            (sources >= self._firsts[size - 1]) & (self.sizes[self.targets] < size)
        )
        starts = np.searchsorted(sources[shrinks], np.arange(*self._firsts[size - 1 : size + 1]))
        lengths = np.diff(starts, append=len(shrinks))
        for position, subsets in enumerate(self._levels[size].subsets):
            n_steps = lengths.take(subsets)
            if len(self._keys) + n_steps.sum() > self._most_steps:
                raise Refusal(
                    f"the closed itemsets have more than {self._most_steps:,} ways to grow",
                    set_by("--max-itemsets"),
                )
            steps = shrinks.take(ranges(starts.take(subsets), n_steps))
            owners = np.arange(len(items)).repeat(n_steps)
            targets = self.step(self.targets.take(steps), items[owners, position])
            frequent = targets >= 0
            yield owners[frequent] + self._firsts[size], added[steps[frequent]], targets[frequent]
