"""Counts candidates by intersecting covers: bitmaps of the baskets that hold an itemset.

With a bit for each of the little shop's six baskets, two items have these covers:

    {jam}            1 1 1 0 0 0
    {butter}         1 1 0 1 0 1
    {jam, butter}    1 1 0 0 0 0    The AND of the two has two ones, so the count is 2.

Here jam is counted with butter, and tea with butter:

>>> from ruleduck.apriori import layouts, little_shop
>>> _, levels = little_shop.searched()
>>> jam, tea, butter, bread = range(4)
>>> with little_shop.opened() as (engine, baskets):
...     covers = layouts.plain_covers(engine, baskets, levels[1], wanted=np.ones(4, bool))
...     covers.count(np.array([jam, tea]), np.array([butter, butter]), min_count=1).tolist()
[2, 1]

The first covers that are built stay to the end, as the *base*. A candidate's cover is its left
parent's, intersected with the base cover that ends in the candidate's last item. So only one
level's covers are held beside the base: {jam, tea, bread} is counted as {jam, tea} AND {bread}.

A row of a scratch table is one block of a cover: `itemset`, `block`, and the words `w0`, `w1` and
so on. An empty block has no row. Each bit of a block stands for 2^scale equal baskets, and the
scale is what remains of `block` after dividing by `N_SCALES`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ruleduck.apriori.level import LEFT_PARENT, RIGHT_PARENT, Level
from ruleduck.arrays import Flags, Ints, arrow_table, to_numpy
from ruleduck.engines import Engine

WORD_BITS = 64
N_SCALES = 32
# A row of a scratch table holds one block of a cover, of at most so many words.
WIDEST_ROW = 16
# This is just under a power of two, to which DuckDB rounds up the array that it counts them in.
CANDIDATES_PER_STATEMENT = 500_000
BASE = "base_covers"


def words_for(n_baskets: Ints) -> Ints:
    """Return the length of covers that have a bit for each of so many baskets."""
    return (n_baskets + WORD_BITS - 1) // WORD_BITS


def cover_schema(width: int) -> pa.Schema:
    words = {f"w{word}": pa.int64() for word in range(width)}
    return pa.schema({"itemset": pa.int32(), "block": pa.int32(), **words})


def row_width(words: Ints) -> int:
    """Choose the words in a row for covers so long. Wide rows join faster, but pad short covers."""
    typical = int(np.sort(words)[len(words) // 2])
    next_power_of_two = 1 << (typical - 1).bit_length()
    return min(next_power_of_two, WIDEST_ROW)


@dataclass(frozen=True)
class Covers:
    """A scratch table with the covers of some itemsets of one level."""

    engine: Engine
    width: int
    """The words in each row."""
    bases: Ints
    """For each itemset of the level, the base cover that ends in its last item."""
    is_projected: bool = False
    table: str = BASE

    def count(self, left: Ints, right: Ints, min_count: int) -> Ints:
        """Count the baskets that hold both parents. A count below `min_count` is given as 0."""
        counts = np.zeros(len(left), np.int64)
        for run in _statement_runs(len(left)):
            n_candidates = len(left[run])
            frequent = self.engine.fetch(
                "apriori/covers/count",
                min_count=min_count,
                array_size=n_candidates,
                **self._joining(np.arange(n_candidates), left[run], right[run]),
            )
            counts[run.start + to_numpy(frequent["candidate"])] = to_numpy(frequent["count"])
        return counts

    def advance(self, above: Level, wanted: Flags) -> "Covers":
        """Replace these covers with those of the wanted itemsets one level up."""
        left, right = above.subsets[LEFT_PARENT], above.subsets[RIGHT_PARENT]
        advanced = replace(self, bases=self.bases.take(right), table=f"covers_{above.size}")
        all_wanted = np.flatnonzero(wanted)
        for run in _statement_runs(len(all_wanted)):
            itemsets = all_wanted[run]
            inputs = self._joining(itemsets, left[itemsets], right[itemsets])
            self.engine.keep(advanced.table, "apriori/covers/intersect", **inputs)
        if self.table != BASE:
            self.engine.drop(self.table)
        return advanced

    def drop(self) -> None:
        self.engine.drop(self.table)
        self.engine.drop(BASE)

    def _joining(self, itemsets: Ints, left: Ints, right: Ints) -> dict[str, Any]:
        """Return the inputs of a step that lines up the covers of these itemsets' parents."""
        bases = self.bases.take(right)
        distinct_bases = np.flatnonzero(np.bincount(bases))
        return {
            "covers": self.table,
            "width": self.width,
            "candidates": arrow_table(itemset=itemsets.astype(np.int32), parent=left, base=bases),
            "bases": arrow_table(itemset=distinct_bases.astype(np.int32)),
        }


def _statement_runs(n_candidates: int) -> Iterator[slice]:
    for start in range(0, n_candidates, CANDIDATES_PER_STATEMENT):
        yield slice(start, start + CANDIDATES_PER_STATEMENT)
