"""Knows the count of every frequent itemset from the generators alone.

A *generator* is in fewer baskets than each of its subsets, and every itemset has the same baskets
as some generator within it. The little shop has ten frequent itemsets, and eight are generators.

>>> from ruleduck.apriori import little_shop
>>> baskets, levels, counted = little_shop.searched_for_generators()
>>> generators = ["{}", *little_shop.itemsets(levels[:2]), *little_shop.itemsets(levels[:3])]
>>> print(*generators)
{} {jam} {tea} {butter} {bread} {jam, tea} {jam, butter} {jam, bread} {tea, bread}

A *step* leads from a generator and an item to a generator with the baskets of their union. So any
itemset is found by stepping through its items. {jam, butter, bread} is never counted,
yet its count is known:

>>> closures = Closures(baskets, levels, counted)
>>> jam, tea, butter, bread = range(4)
>>> (generator,) = closures.find(np.array([[jam, butter, bread]]))
>>> print(generators[generator], closures.counts[generator])
{jam, butter} 2

A generator's *closure* is the items whose steps keep its count: all that its baskets have in
common. The closures are the closed itemsets.

>>> for of_one_size, items in closures.closures_by_size():
...     for generator, closure in zip(of_one_size, items):
...         if len(closure) > closures.sizes[generator]:
...             print(generators[generator], "closes to", little_shop.named(*closure))
{butter} closes to {butter, bread}
{jam, butter} closes to {jam, butter, bread}
{jam, bread} closes to {jam, butter, bread}
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.level import Level, SupersetFlags, members
from ruleduck.apriori.steering.limits import Refusal, set_by
from ruleduck.arrays import Ints, concatenated_fields, owners_of, ranges, starts_of

STEPS_PER_ITEMSET = 5
# A table with a cell per generator and item is several times faster than a binary search.
MOST_TABLE_CELLS = 1 << 25


@dataclass(frozen=True)
class Steps:
    """Each source generator, with its item added, has the baskets of its target generator."""

    sources: Ints
    items: Ints
    targets: Ints


class Closures:
    """Generators are numbered through all the levels, from the empty one of each segment."""

    def __init__(self, baskets: Baskets, levels: Sequence[Level], counted: Sequence[Level]) -> None:
        """`levels` hold the generators, and `counted[k]` the frequent candidates above level k."""
        self._levels = levels
        self._segment_of_item = baskets.items.segments
        self._n_items = max(len(baskets.items), 1)
        self._most_steps = STEPS_PER_ITEMSET * baskets.settings.max_itemsets
        lengths = np.array([len(level) for level in levels])
        self._first_of_size = np.cumsum([0, *lengths])

        self.counts = np.concatenate([level.counts for level in levels])
        """The count of each generator."""
        self.sizes = owners_of(lengths)
        """The number of items in each generator."""
        n_generators = len(self.counts)

        # A step's key is made of its source and its item. The keys are kept in order.
        self._keys: Ints = np.empty(0, np.int64)
        self._targets: Ints = np.empty(0, np.int64)
        n_cells = n_generators * self._n_items
        self._table = np.full(n_cells, -1, np.int32) if n_cells <= MOST_TABLE_CELLS else None
        self._add_all_steps(counted)

        self.steps = self._steps_so_far()
        """Every step to a frequent itemset, in order of source and item."""
        sources = self.steps.sources
        self.keeps_count = self.counts.take(self.steps.targets) == self.counts.take(sources)
        """For each step, whether its item is in the closure of its source."""
        self.closure_sizes = np.bincount(sources[self.keeps_count], minlength=n_generators)
        self.is_maximal = np.bincount(sources, minlength=n_generators) == self.closure_sizes
        """For each generator, whether no step leads out of its closure."""

    def step(self, generators: Ints, items: Ints) -> Ints:
        """Add an item to each generator. This gives -1 where their union is not frequent."""
        keys = np.multiply(generators, self._n_items, dtype=np.int64) + items
        if self._table is not None:
            return self._table.take(keys)
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        is_found = self._keys.take(places) == keys
        return np.where(is_found, self._targets.take(places), -1)

    def walk(self, starts: Ints, itemsets: Ints) -> Ints:
        """Add a row of items to each of some generators. The unions must be frequent."""
        generators: Ints = starts.astype(np.int64)
        for items in itemsets.T:
            generators = self.step(generators, items)
        return generators

    def find(self, itemsets: Ints) -> Ints:
        """Return a generator with the baskets of each row of items."""
        # A segment's empty generator has the segment's own number.
        return self.walk(self._segment_of_item.take(itemsets[:, 0]), itemsets)

    def closures_by_size(self) -> Iterator[tuple[Ints, Ints]]:
        """For each size of closure, yield the generators, and a row of items for each."""
        items = self.steps.items[self.keeps_count]
        starts = starts_of(self.closure_sizes)
        for size in np.unique(self.closure_sizes):
            generators = np.flatnonzero(self.closure_sizes == size)
            yield generators, items[starts[generators, np.newaxis] + np.arange(size)]

    def flags(self, generators: Ints, size: int) -> SupersetFlags:
        """Judge the itemsets of one size that led to these generators."""
        is_closed = self.closure_sizes.take(generators) == size
        return SupersetFlags(is_closed, is_maximal=is_closed & self.is_maximal.take(generators))

    def flags_of_level(self, size: int) -> SupersetFlags:
        """Judge the generators of one size themselves."""
        return self.flags(self._generators_of_size(size), size)

    def _generators_of_size(self, size: int) -> Ints:
        return np.arange(self._first_of_size[size], self._first_of_size[size + 1])

    def _steps_so_far(self) -> Steps:
        sources, items = np.divmod(self._keys, self._n_items)
        return Steps(sources, items, self._targets)

    def _add_all_steps(self, counted: Sequence[Level]) -> None:
        """Go from small generators to large, as the steps of each follow from its subsets'."""
        of_empty_generators = np.empty((len(self._levels[0]), 0), np.int64)
        of_the_others = members(self._levels, np.arange(self._n_items, dtype=np.int32))
        for size, items in enumerate([of_empty_generators, *of_the_others]):
            # A generator's own items lead back to it.
            generators = self._generators_of_size(size).repeat(size)
            parts = [Steps(sources=generators, items=items.ravel(), targets=generators)]
            if size > 0:
                parts.extend(self._inherited_steps(size, items))
            if size < len(counted):
                parts.extend(self._counted_steps(counted[size], items))
            self._add(Steps(**concatenated_fields(parts)))

    def _add(self, steps: Steps) -> None:
        """Several steps may have one source and item. Their targets have the same baskets."""
        keys, firsts = np.unique(steps.sources * self._n_items + steps.items, return_index=True)
        targets = steps.targets.take(firsts)
        self._keys = np.concatenate([self._keys, keys])
        self._targets = np.concatenate([self._targets, targets])
        if self._table is not None:
            self._table[keys] = targets

    def _counted_steps(self, above: Level, items_below: Ints) -> Iterator[Steps]:
        """Yield the steps to each frequent candidate, from each of its subsets."""
        below = self._levels[above.size - 1]
        first_below = self._first_of_size[below.size]
        own_numbers = self._first_of_size[above.size] + np.cumsum(above.is_generator) - 1
        # A candidate that is no generator has the baskets of its rarest subset.
        rarest_positions = below.counts.take(above.subsets).argmin(axis=0)
        rarest_subsets = first_below + above.subsets[rarest_positions, np.arange(len(above))]
        targets = np.where(above.is_generator, own_numbers, rarest_subsets)

        items = np.column_stack([items_below.take(above.prefixes, axis=0), above.last_items])
        for position, subsets in enumerate(above.subsets):
            yield Steps(sources=first_below + subsets, items=items[:, position], targets=targets)

    def _inherited_steps(self, size: int, items: Ints) -> Iterator[Steps]:
        """Yield the steps that no candidate stood for, since a subset of it was no generator.

        Say that a generator is S + x, and that the step from S by y leads to T, which is smaller
        than S + y. Then S + x + y has the baskets of T + x, and the step from T by x is known.
        """
        known = self._steps_so_far()
        is_from_below = known.sources >= self._first_of_size[size - 1]
        shrinking = np.flatnonzero(is_from_below & (self.sizes[known.targets] < size))
        # Those of each generator one size down lie together.
        starts = np.searchsorted(known.sources[shrinking], self._generators_of_size(size - 1))
        lengths = np.diff(starts, append=len(shrinking))

        for position, subsets in enumerate(self._levels[size].subsets):
            n_inherited = lengths.take(subsets)
            if len(self._keys) + n_inherited.sum() > self._most_steps:
                raise Refusal(
                    f"the closed itemsets have more than {self._most_steps:,} ways to grow",
                    set_by("--max-itemsets"),
                )
            inherited = shrinking.take(ranges(starts.take(subsets), n_inherited))
            heirs = owners_of(n_inherited)
            targets = self.step(known.targets.take(inherited), items[heirs, position])
            is_frequent = targets >= 0
            yield Steps(
                sources=heirs[is_frequent] + self._first_of_size[size],
                items=known.items[inherited[is_frequent]],
                targets=targets[is_frequent],
            )
