"""Counts candidates by intersecting covers: bitmaps of the baskets that hold their parents."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ruleduck.apriori.level import Level
from ruleduck.arrays import Flags, Ints, arrow_table, runs_within, to_numpy
from ruleduck.engines import Engine

WORD_BITS = 64
WIDEST_ROW = 16
# The words of parents' covers that one statement hashes.
WORDS_PER_STATEMENT = 1 << 22


def words_for(n_baskets: Ints) -> Ints:
    return -(-n_baskets // WORD_BITS)


def row_width(words: Ints) -> int:
    """Words in a row, for covers of these lengths. Wide rows join faster, but pad short covers."""
    return min(1 << (int(np.median(words)) - 1).bit_length(), WIDEST_ROW)


@dataclass(frozen=True)
class Covers:
    """A scratch table with the covers of some itemsets of one level.

    Siblings give the same basket the same position, which is all that intersecting them needs.
    """

    engine: Engine
    size: int
    width: int
    words: Ints
    """The most words that each itemset's cover has; 0 where it was not built."""

    @property
    def table(self) -> str:
        return f"covers_{self.size}"

    def pack(self, step: str, **inputs: Any) -> None:
        """Add the covers that a step finds in the baskets."""
        width_bits = self.width.bit_length() - 1
        self.engine.keep(self.table, step, width=self.width, width_bits=width_bits, **inputs)

    def count(self, left: Ints, right: Ints, min_count: int) -> Ints:
        """The baskets that hold both parents, or 0 where that is below `min_count`."""
        counts = np.zeros(len(left), np.int64)
        for inputs in self._statements(np.arange(len(left)), left, right):
            found = self.engine.fetch("covers/count", min_count=min_count, **inputs)
            counts[to_numpy(found["itemset"])] = to_numpy(found["count"])
        return counts

    def advance(self, above: Level, wanted: Flags) -> "Covers":
        """Replace these covers with those of the wanted itemsets one level up."""
        words = self.words.take(above.prefixes) * wanted
        covers = Covers(self.engine, above.size, self.width, words)
        itemsets = np.flatnonzero(wanted)
        left, right = above.subsets[-1][itemsets], above.subsets[-2][itemsets]
        for inputs in self._statements(itemsets, left, right):
            self.engine.keep(covers.table, "covers/intersect", **inputs)
        self.engine.drop(self.table)
        return covers

    def _statements(self, itemsets: Ints, left: Ints, right: Ints) -> Iterator[dict[str, Any]]:
        """Inputs for `covers/parents`, each for a range of parents that fits in memory."""
        if not len(left):
            return
        first = int(left[0])
        padded = -(-self.words[first : left[-1] + 1] // self.width) * self.width
        for parents in runs_within(padded, WORDS_PER_STATEMENT):
            run = slice(*np.searchsorted(left, [first + parents.start, first + parents.stop]))
            if run.start == run.stop:
                continue
            yield {
                "covers": self.table,
                "width": self.width,
                "first": int(left[run.start]),
                "last": int(right[run].max()),
                "candidates": arrow_table(
                    itemset=itemsets[run].astype(np.int32),
                    left_parent=left[run],
                    right_parent=right[run],
                ),
            }
