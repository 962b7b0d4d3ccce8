"""Says how often items would meet just because they are in baskets of the same size.

Baskets are put in classes by size, and items are taken to be unrelated within each class. Here 900
baskets have one item and 100 have ten. Tea is in 50 of the large ones, and so is jam:

>>> n_baskets, item_counts = np.array([[900, 100]]), np.array([[0, 50], [0, 50]])
>>> segments, is_context = np.array([0, 0]), np.array([False, False])
>>> classes = SizeClasses(np.array([1, 10]), n_baskets, segments, item_counts, is_context)

The textbook expects 50 * 50 / 1,000 = 2.5 baskets with both. Half of the large baskets with tea
will have jam, though, which is ten times as many, less a little for the place that tea takes.

>>> tea, jam = np.array([0]), np.array([[1]])
>>> holders = Holders(n_baskets, with_item=item_counts[:1], with_others=item_counts[1:])
>>> classes.expected(holders, item=tea, others=jam, rules=np.array([[0, 1]])).round().tolist()
[24.0]
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ruleduck.arrays import Flags, Floats, Ints, distinct

# A row for each item or itemset, and a column for each class.
ByClass = NDArray[Any]

# Each size up to this is a class. Above it, a class ends at so many times the size before it.
LARGEST_EXACT_SIZE = 15
CLASS_GROWTH = 1.15
# An item's rate needs refining only if it would be in more than this share of some class.
COMMON_SHARE = 0.1
NEWTON_STEPS = 10


def classify(basket_sizes: Ints) -> tuple[Ints, Ints]:
    """Return the classes that some sizes fall in, by the largest size of each; and the class of
    every size from 0 on.

    >>> sizes, class_of_size = classify(np.array([2, 3, 16, 17, 25]))
    >>> sizes.tolist(), class_of_size[[2, 16, 17, 25]].tolist()
    ([2, 3, 17, 27], [0, 2, 2, 3])
    """
    largest = int(basket_sizes.max())
    ends = list(range(LARGEST_EXACT_SIZE + 1))
    while ends[-1] < largest:
        ends.append(int(ends[-1] * CLASS_GROWTH))
    sizes = np.array(ends)[distinct(np.searchsorted(ends, basket_sizes))]
    return sizes, np.searchsorted(sizes, np.arange(largest + 1)).astype(np.int32)


class Holders(NamedTuple):
    """The baskets among which an item is compared with some others, and those that hold each."""

    among: ByClass
    with_item: ByClass
    with_others: ByClass


class SizeClasses:
    """Items are known here by their rows of `item_counts`."""

    def __init__(
        self, sizes: Ints, n_baskets: Ints, segments: Ints, item_counts: Ints, is_context: Flags
    ) -> None:
        """`n_baskets` has a row for each segment, and `item_counts` one for each item.

        An item that `is_context`, such as a weekday, takes no place in a basket.
        """
        self._is_context = is_context if is_context.any() else None
        self._sizes = sizes.astype(np.float32)
        self.n_baskets = n_baskets.astype(np.float32)
        self.item_counts = item_counts.astype(np.float32)
        around_items = self.n_baskets.take(segments, axis=0)
        self._shares = self.item_counts / np.maximum(around_items, 1)
        rates = _rates(self._sizes, around_items, item_counts.sum(axis=1))
        self._absences = np.exp(-rates[:, np.newaxis] * self._sizes)
        self._absences[is_context] = 0

    def expected(self, holders: Holders, item: Ints, others: Ints, rules: Ints) -> Floats:
        """Say how many of some baskets would hold both an item and a row of others.

        `rules` has a row with all the items that those baskets would then be known to hold.
        """
        both = holders.with_item * holders.with_others / np.maximum(holders.among, 1)
        rivals = sum(self._absences.take(other, axis=0) for other in others.T)
        both *= self._room(self._absences.take(item, axis=0) * rivals, rules)
        return _totals(both)

    def expected_of_unrelated(self, itemsets: Ints, n_first: int) -> tuple[Floats, Floats]:
        """Say how many baskets would hold the first items of each row, and how many all of them,
        if no two were related."""
        first, *others = itemsets.T
        holders = self.item_counts.take(first, axis=0)
        rivals = self._absences.take(first, axis=0)
        for n_before, items in enumerate(others, start=1):
            if n_before == n_first:
                of_first = _totals(holders)
            absences = self._absences.take(items, axis=0)
            holders *= self._shares.take(items, axis=0)
            holders *= self._room(absences * rivals, itemsets[:, : n_before + 1])
            rivals += absences
        return of_first, _totals(holders)

    def _room(self, rivalry: ByClass, itemsets: Ints) -> ByClass:
        """Say what share of its usual chance an item has where the rest of its row take places.

        Among s places, one rare item leaves (s - 1) / s to another. An item that nearly every
        basket of the class has takes no place from anything, and loses none. So `rivalry` is the
        chance that this item is absent, times the sum of that for the others. It is overwritten.
        """
        n_free = self._sizes - (itemsets.shape[1] - 1)
        if self._is_context is not None:
            n_free = n_free + self._is_context.take(itemsets).sum(axis=1, keepdims=True, dtype="f4")
        n_free = np.maximum(n_free, 0)
        rivalry += np.maximum(n_free, 1)
        np.divide(n_free, rivalry, out=rivalry)
        return rivalry


def _totals(by_class: ByClass) -> Floats:
    totals: Floats = np.einsum("ij->i", by_class).astype(float)  # It is faster than `sum`.
    return totals


def _rates(sizes: NDArray[np.float32], n_baskets: ByClass, counts: Ints) -> NDArray[np.float32]:
    """Find each item's rate r, at which 1 - exp(-r * size) of all the baskets make up its count.

    That is how common size alone would make it. Its true share would not do: where every basket of
    two items is tea with jam, they would each be certain, and so explain each other.
    """
    rates: NDArray[np.float32] = (counts / (n_baskets * sizes).sum(axis=1)).astype(np.float32)
    common = np.flatnonzero(rates * sizes[-1] > COMMON_SHARE)
    n_baskets, counts = n_baskets[common], counts[common]
    for _ in range(NEWTON_STEPS):
        without = n_baskets * np.exp(-rates[common, np.newaxis] * sizes)
        missing = counts - (n_baskets - without).sum(axis=1)
        rates[common] += missing / np.maximum((without * sizes).sum(axis=1), 1)
    return rates
