"""Keeps each basket as a sorted list of its items, and shows those lists to the counting SQL.

The statements that count are the same on every engine. They read the few relations that
`BasketLists` describes: lines, tails and covers. Only the laying out of those differs:

- `in_arrays` does it in NumPy, and hands them to DuckDB as Arrow.
- `on_cluster` does it with queries on Spark, so that no basket leaves the cluster.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from ruleduck.arrays import Flags, Ints
from ruleduck.engines import Rows

# A basket's commonest items are also bits of a few masks.
MASK_BITS = 63
MOST_MASKS = 4
# The code of an item that is to be left out of the lists.
LEFT_OUT = -1
# Money is added in whole ten-thousandths, so that totals do not depend on the order of the rows.
MONEY_UNITS = 10_000


def mask_places(places: Ints) -> tuple[Ints, Ints]:
    """Given items' places among their segment's commonest, return each one's mask and bit there."""
    return np.divmod(places, MASK_BITS)


@dataclass(frozen=True)
class Projection:
    """Some pairs whose covers are wanted, in order. Each array has a value for each."""

    itemsets: Ints
    heads: Ints
    head_counts: Ints
    partners: Ints
    masks: Ints
    """The mask that the partner is in, as `mask_places` has it."""
    bit_places: Ints
    n_masks: int

    @property
    def is_rare(self) -> Flags:
        """Whether the partner is in none of the masks."""
        return self.masks >= self.n_masks


class BasketLists(Protocol):
    @property
    def most_items(self) -> int:
        """The length of the longest list."""

    def lines(self, with_pairs: bool) -> Rows:
        """A row for each `code` of each basket. `with_pairs` adds `n_after`, its partners."""

    def tails(self, heads: pa.Table) -> Rows:
        """A row for each `head` of each basket, with the list of the `partners` that follow it.

        The heads are in order, and their other columns come along.
        """

    def keep_item_covers(self, wanted: pa.Table, width: int) -> None:
        """Add a base cover for each `item`, as that of its `itemset`. The items are in order."""

    def keep_pair_covers(self, pairs: Projection, width: int) -> None:
        """Add a projected base cover for each pair. No head may be in a later call."""

    def longest(self, most: int, among: Ints | None = None) -> list[dict[str, Any]]:
        """The key, as `basket`, and the `size` of the baskets that hold most of some items."""

    def count_by_size(self) -> pa.Table:
        """Count the `n_baskets` of each `segment_id` and `whole_size`, perhaps in several rows.

        A basket's whole size counts its rare items too, and not the groups of a hierarchy.
        """

    def count_items_by_class(self, codes: Ints, class_of_size: Ints) -> Ints:
        """Count the baskets of some items, in a row for each and a column for each class."""

    def count_itemsets_by_class(self, itemsets: Sequence[Ints], class_of_size: Ints) -> Ints:
        """Do the same for longer itemsets, which come as several arrays with a row for each."""

    def keep_evidence(self, codes: Ints) -> None:
        """Make the scratch table `evidence_lines`, for these items at least."""

    def drop_evidence(self) -> None:
        """Let go of that table, if it can be made again."""


class NumberedLines(Protocol):
    """The lines, each with its item's number in the scratch table `items`."""

    n_baskets: Ints
    """For each segment."""
    n_empty_baskets: int

    def coded(self, codes: Ints, places: Ints, n_masks: int) -> BasketLists:
        """Make the lists that are mined, with a code for each number, in the numbers' order.

        `places` has each code's place among the commonest items of its segment. No
        projection will ask for more than `n_masks` masks.
        """

    def whole(self) -> BasketLists:
        """Make lists of the numbers themselves, rare or not."""

    def pooled(self, codes: Ints) -> BasketLists:
        """Make lists in which several numbers share a code. They serve only to count by class."""

    def n_shared_baskets(self) -> int:
        """Count the baskets that have lines of more than one customer."""
