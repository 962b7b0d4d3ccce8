"""Gives every item a number, rare or not, in the scratch table `items`.

An item has another number in each segment. Within a segment the numbers run from the rarest item
to the commonest. The lines that have no item have a number too, which comes first.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ruleduck.arrays import Flags, Ints, arrow_table, owners_of, to_numpy
from ruleduck.engines import Engine
from ruleduck.lines.pipeline import Lines


@dataclass(frozen=True)
class NumberedItems:
    """Its arrays have a value for each number."""

    segment_names: pa.ChunkedArray
    segments: Ints
    n_lines: Ints
    """Repeated lines inflate this, so it only bounds the number of an item's baskets."""
    is_item: Flags
    """It is false for the number of the lines that have no item."""
    adds_to_size: Flags
    """It is false for those, for the groups of a hierarchy, and for `--context`."""
    n_lines_without_key: int

    def __len__(self) -> int:
        return len(self.segments)

    @property
    def n_segments(self) -> int:
        return len(self.segment_names)


def number_items(engine: Engine, lines: Lines) -> NumberedItems:
    engine.keep("items", "apriori/baskets/items", lines=lines)
    found = engine.fetch("apriori/baskets/item_facts")
    segments = engine.fetch("apriori/baskets/segments")
    return NumberedItems(
        segment_names=segments["segment_name"],
        segments=to_numpy(found["segment_id"]),
        n_lines=to_numpy(found["n_lines"]),
        is_item=to_numpy(found["is_item"]) > 0,
        adds_to_size=to_numpy(found["adds_to_size"]) > 0,
        n_lines_without_key=int(to_numpy(segments["n_lines_without_key"]).sum()),
    )


def names_of(engine: Engine, numbers: Ints) -> tuple[pa.ChunkedArray, Ints]:
    """Return the distinct names of some items in order, and each item's place among those."""
    chosen = arrow_table(number=numbers, place=np.arange(len(numbers), dtype=np.int32))
    found = engine.fetch("apriori/baskets/names", chosen=chosen)
    ranks = np.zeros(len(numbers), np.int32)
    if len(found):
        places = found["places"].combine_chunks()
        ranks[to_numpy(places.values)] = owners_of(np.diff(to_numpy(places.offsets)))
    return found["name"], ranks


def ranks_of_all(engine: Engine, numbers: Ints, ranks: Ints, n_numbers: int) -> Ints:
    """Given the ranks of some items' names, return that of every number, or else -1."""
    different, firsts = np.unique(ranks, return_index=True)
    chosen = arrow_table(number=numbers[firsts], rank=different)
    found = engine.fetch("apriori/baskets/namesakes", chosen=chosen)
    of_all = np.full(n_numbers, -1, np.int32)
    of_all[to_numpy(found["number"])] = to_numpy(found["rank"])
    return of_all
