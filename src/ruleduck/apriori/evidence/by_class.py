"""Counts a run's baskets by class of size: all of them, and those that hold some itemsets."""

from collections.abc import Iterable

import numpy as np

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.evidence.sizes import ByClass, SizeClasses, classify
from ruleduck.arrays import Ints, to_numpy

UNKNOWN = -1


def baskets_by_class(baskets: Baskets) -> tuple[Ints, Ints, Ints]:
    """Return what `classify` does, and then each segment's number of baskets in each class."""
    found = baskets.lists.count_by_size()
    basket_sizes = to_numpy(found["whole_size"])
    sizes, class_of_size = classify(basket_sizes)
    n_baskets = np.zeros((len(baskets.segments), len(sizes)), np.int64)
    cells = to_numpy(found["segment_id"]), class_of_size.take(basket_sizes)
    np.add.at(n_baskets, cells, to_numpy(found["n_baskets"]))
    return sizes, class_of_size, n_baskets


class ClassCounter:
    """It takes one pass over the baskets for the items, and one for any longer itemsets."""

    def __init__(self, baskets: Baskets, codes: Ints) -> None:
        """From here on, an item is known by its place among the `codes`."""
        self._lists = baskets.lists
        self._codes = codes
        self.item_of_code = np.zeros(len(baskets.items), np.int32)
        self.item_of_code[codes] = np.arange(len(codes))

        sizes, self._class_of_size, n_baskets = baskets_by_class(baskets)
        item_counts = baskets.lists.count_items_by_class(codes, self._class_of_size)
        segments = baskets.items.segments[codes]
        is_context = baskets.is_context.take(baskets.items.name_ranks[codes])
        self.classes = SizeClasses(sizes, n_baskets, segments, item_counts, is_context)

    def count(self, itemsets: Iterable[tuple[Ints, Ints]], n_numbers: int) -> "CountsByClass":
        """Count itemsets, which come as numbers, each with a row of items. Numbers may repeat.

        The empty itemset of each segment has the segment's own number.
        """
        known: list[ByClass] = [self.classes.n_baskets, self.classes.item_counts]
        n_segments = len(self.classes.n_baskets)
        n_rows = n_segments + len(self._codes)
        row_of_number = np.full(n_numbers, UNKNOWN, np.int32)
        row_of_number[:n_segments] = np.arange(n_segments)
        longer = []
        for numbers, items in itemsets:
            if items.shape[1] == 1:
                row_of_number[numbers] = n_segments + items[:, 0]
            elif items.shape[1] > 1:
                new = np.flatnonzero(row_of_number.take(numbers) == UNKNOWN)
                new_numbers, firsts = np.unique(numbers[new], return_index=True)
                row_of_number[new_numbers] = n_rows + np.arange(len(firsts))
                n_rows += len(firsts)
                longer.append(self._codes.take(items[new[firsts]]))
        if any(map(len, longer)):
            known.append(self._lists.count_itemsets_by_class(longer, self._class_of_size))
        return CountsByClass(np.concatenate(known, dtype=np.float32), row_of_number)


class CountsByClass:
    def __init__(self, rows: ByClass, row_of_number: Ints) -> None:
        self._rows = rows
        self._row_of_number = row_of_number

    def __call__(self, numbers: Ints) -> ByClass:
        return self._rows.take(self._row_of_number.take(numbers), axis=0)
