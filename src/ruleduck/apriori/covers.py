"""Counts candidates by intersecting covers: bitmaps of the baskets that hold an itemset.

The first covers that are built stay to the end, as the base. A candidate's cover is its left
parent's, intersected with the base cover that ends in the candidate's last item.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, Ints, arrow_table, to_numpy
from ruleduck.engines import Engine

WORD_BITS = 64
WIDEST_ROW = 16
# Just under a power of two, to which DuckDB rounds up the array that it counts them in.
CANDIDATES_PER_STATEMENT = 500_000
BASE = "base_covers"


def words_for(n_baskets: Ints) -> Ints:
    return -(-n_baskets // WORD_BITS)


def row_width(words: Ints) -> int:
    """Words in a row, for covers of these lengths. Wide rows join faster, but pad short covers."""
    return min(1 << (int(np.median(words)) - 1).bit_length(), WIDEST_ROW)


@dataclass(frozen=True)
class Covers:
    """A scratch table with the covers of some itemsets of one level."""

    engine: Engine
    width: int
    bases: Ints
    """For each itemset of the level, the base cover that ends in its last item."""
    is_projected: bool = False
    table: str = BASE

    def pack(self, step: str, **inputs: Any) -> None:
        """Add the base covers that a step finds in the baskets."""
        width_bits = self.width.bit_length() - 1
        self.engine.keep(BASE, step, width=self.width, width_bits=width_bits, **inputs)

    def count(self, left: Ints, right: Ints, min_count: int) -> Ints:
        """The baskets that hold both parents, or 0 where that is below `min_count`."""
        counts = np.zeros(len(left), np.int64)
        for run in _runs(len(left)):
            n = len(left[run])
            inputs = self._inputs(np.arange(n), left[run], right[run])
            found = self.engine.fetch(
                "apriori/covers/count", min_count=min_count, array_size=n, **inputs
            )
            counts[run][to_numpy(found["candidate"])] = to_numpy(found["count"])
        return counts

    def advance(self, above: Level, wanted: Flags) -> "Covers":
        """Replace these covers with those of the wanted itemsets one level up."""
        right, left = above.subsets[-2:]
        covers = replace(self, bases=self.bases.take(right), table=f"covers_{above.size}")
        itemsets = np.flatnonzero(wanted)
        for run in _runs(len(itemsets)):
            inputs = self._inputs(itemsets[run], left[itemsets[run]], right[itemsets[run]])
            self.engine.keep(covers.table, "apriori/covers/intersect", **inputs)
        if self.table != BASE:
            self.engine.drop(self.table)
        return covers

    def drop(self) -> None:
        for table in {self.table, BASE}:
            self.engine.drop(table)

    def _inputs(self, itemsets: Ints, left: Ints, right: Ints) -> dict[str, Any]:
        bases = self.bases.take(right)
        return {
            "covers": self.table,
            "width": self.width,
            "candidates": arrow_table(itemset=itemsets.astype(np.int32), parent=left, base=bases),
            "bases": arrow_table(itemset=np.flatnonzero(np.bincount(bases)).astype(np.int32)),
        }


def _runs(n_candidates: int) -> Iterator[slice]:
    for start in range(0, n_candidates, CANDIDATES_PER_STATEMENT):
        yield slice(start, start + CANDIDATES_PER_STATEMENT)
