"""Finds where a segment differs from the others: an item that it sells more, or a stronger pair.

The segment is tested as if it were one more item on a rule's left. So the count is set against what
all segments' baskets of the same sizes give, and the segment's customers are its witnesses. An item
by itself is a rule with nothing else on the left.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.evidence.by_class import baskets_by_class
from ruleduck.apriori.evidence.g_test import z_scores
from ruleduck.apriori.evidence.judging import Judged
from ruleduck.apriori.lists import BasketLists
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.arrays import Floats, Ints, arrow_table, concatenated_fields, distinct_rows, to_numpy

# Items and pairs each have half of the usual 5%, to share among all that could have been tested.
ERROR_RATE = 0.025
NO_ANTECEDENT = -1
ROWS_PER_STEP = 1 << 16


@dataclass(frozen=True)
class Differences:
    """Its arrays have a value for each item or pair rule of a segment."""

    itemset_id: Ints
    antecedent_id: Ints
    consequent_id: Ints
    count_elsewhere: Ints
    antecedent_count_elsewhere: Ints
    expected_count: Floats
    z: Floats
    least_z: Floats

    def to_arrow(self) -> pa.Table:
        rows = arrow_table(**vars(self), is_significant=self.z > self.least_z)
        return rows.drop_columns("least_z")


def find_differences(baskets: Baskets, tables: RuleTables, judged: Judged | None) -> Differences:
    """Return those that are significant so long as every basket is a witness of its own."""
    assert baskets.pooled_lists is not None
    comparer = _Comparer(baskets, baskets.pooled_lists, tables)
    singles = np.flatnonzero(tables.sizes == 1)
    # A weekday is no product, so no segment sells more of it.
    singles = singles[~baskets.is_context.take(tables.items(singles).ranks)]
    steps = np.array_split(singles, len(singles) // ROWS_PER_STEP + 1)
    parts = [comparer.items(itemsets) for itemsets in steps]
    if judged is not None:
        pairs = np.flatnonzero(judged.is_beyond_luck & (tables.sizes.take(judged.itemset_ids) == 2))
        if len(pairs):
            parts.append(comparer.pairs(judged.itemset_ids[pairs], judged.consequent_ids[pairs]))
    found = concatenated_fields(parts)
    passing = np.flatnonzero(found["z"] > found["least_z"])
    return Differences(**{name: array[passing] for name, array in found.items()})


class _Comparer:
    """In the pooled lists, an item's code is the rank of its name, whatever its segment."""

    def __init__(self, baskets: Baskets, pooled: BasketLists, tables: RuleTables) -> None:
        self._baskets = baskets
        self._pooled = pooled
        self._tables = tables
        self._counts = to_numpy(tables.itemsets["count"])
        self._segments = to_numpy(tables.itemsets["segment_id"])
        _, self._class_of_size, self._n_baskets = baskets_by_class(baskets)
        ranks = np.arange(len(baskets.items.distinct_names))
        # Luck could have made any item frequent in any segment.
        self._n_cells = max(len(ranks) * len(baskets.segments), baskets.n_numbers)
        self._items_everywhere = pooled.count_items_by_class(ranks, self._class_of_size)

    def items(self, itemsets: Ints) -> Differences:
        with_item = self._items_everywhere.take(self._tables.items(itemsets).ranks, axis=0)
        everywhere = np.broadcast_to(self._n_baskets.sum(axis=0), with_item.shape)
        here = self._n_baskets.take(self._segments.take(itemsets), axis=0)
        ids = itemsets, np.full(len(itemsets), NO_ANTECEDENT), itemsets
        return self._compared(ids, here, everywhere, with_item, self._n_cells)

    def pairs(self, itemsets: Ints, consequents: Ints) -> Differences:
        both = self._tables.items(itemsets).ranks.reshape(-1, 2)
        on_left = both.sum(axis=1) - self._tables.items(consequents).ranks
        different, places = distinct_rows(both)
        with_both = self._pooled.count_itemsets_by_class([different], self._class_of_size)[places]

        codes = self._baskets.items.coder()(self._segments.take(itemsets), on_left)
        different, places = np.unique(codes, return_inverse=True)
        here = self._baskets.lists.count_items_by_class(different, self._class_of_size)[places]
        ids = itemsets, self._single_of_code().take(codes), consequents
        n_tests = self._n_cells * int(self._baskets.n_frequent_items.max())
        everywhere = self._items_everywhere.take(on_left, axis=0)
        return self._compared(ids, here, everywhere, with_both, n_tests)

    def _single_of_code(self) -> Ints:
        singles = np.flatnonzero(self._tables.sizes == 1)
        codes, _ = self._tables.codes(singles, self._baskets.items.coder())
        single_of_code = np.zeros(len(self._baskets.items), np.int64)
        single_of_code[codes] = singles
        return single_of_code

    def _compared(
        self, ids: tuple[Ints, Ints, Ints], here: Ints, everywhere: Ints, whole: Ints, n_tests: int
    ) -> Differences:
        """The arguments count by class: the antecedent `here` and `everywhere`, and everywhere the
        `whole` rule."""
        counts = self._counts.take(ids[0])
        n_here, n_everywhere, n_whole = (each.sum(axis=1) for each in (here, everywhere, whole))
        by_size = (here * (whole / np.maximum(everywhere, 1))).sum(axis=1)
        expected = np.maximum(by_size, n_here * (n_whole / n_everywhere))
        least_z = -NormalDist().inv_cdf(ERROR_RATE / n_tests)
        return Differences(
            *ids,
            count_elsewhere=n_whole - counts,
            antecedent_count_elsewhere=n_everywhere - n_here,
            expected_count=expected,
            z=z_scores(counts, n_here, n_whole, expected),
            least_z=np.full(len(counts), least_z),
        )
