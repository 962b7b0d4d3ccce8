"""Some baskets, laid out end to end in a few arrays.

Three baskets, [0, 2, 3], [] and [2, 3]:

>>> block = Block({"code": np.array([0, 2, 3, 2, 3]), "size": np.array([3, 0, 2])})
>>> block.owners().tolist()
[0, 0, 0, 2, 2]
>>> block.n_after().tolist()
[2, 1, 0, 1, 0]

The *tail* of a line is the lines after it in its basket. It is a view, so nothing is copied.

>>> block.tails(np.array([0, 1, 3])).to_pylist()
[[2, 3], [3], [3]]
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ruleduck.apriori.lists.shelf import Columns, Shelved
from ruleduck.arrays import Ints, owners_of, running_totals, to_arrow

# These columns, and `n_after`, have a value for each line. All others have one for each basket.
OF_LINES = ("code", "amount")


@dataclass(frozen=True)
class Block:
    """A block has each line's `code` and each basket's `size`, and may have more columns.

    A line may have its `amount` of money, and its `n_after`. A basket may have the numbers of its
    `key`, its `customer` and its `day`, its `segment_id`, and its `whole_size` and
    `basket_amount`, which count rare items too.
    """

    columns: Shelved
    first_basket: int = 0
    """How many baskets the blocks before it hold."""

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name][:]

    def holding(self, name: str) -> "Block":
        """Return this block with a column in memory, so that a filed one is read just once."""
        return Block(self.columns | {name: self[name]}, self.first_basket)

    def only(self, *names: str) -> "Block":
        """Return this block with just some columns, so that no work is spent on the others."""
        return Block({name: self.columns[name] for name in names}, self.first_basket)

    def owners(self) -> Ints:
        """Say for each line which of the block's baskets it is in."""
        return owners_of(self["size"])

    def n_after(self) -> Ints:
        """Count for each line the lines that follow it in its basket."""
        if "n_after" in self.columns:
            return self["n_after"]
        sizes = self["size"]
        last_lines = np.cumsum(sizes, dtype=np.int32) - 1
        n_after: Ints = last_lines.repeat(sizes)
        n_after -= np.arange(len(n_after), dtype=np.int32)
        return n_after

    def tails(self, lines: Ints, column: str = "code") -> pa.ListViewArray:
        starts = (lines + 1).astype(np.int32)
        lengths = self.n_after().take(lines)
        return pa.ListViewArray.from_arrays(*map(to_arrow, (starts, lengths, self[column])))

    def recoded(self, codes: Ints) -> Columns:
        """Give each item a new code. Those whose code is negative go, but every basket stays."""
        new_codes = codes.take(self["code"])
        kept = np.flatnonzero(new_codes >= 0)
        columns = {name: self[name] for name in self.columns if name != "n_after"}
        columns["code"] = new_codes
        if len(kept) < len(new_codes):
            for name in set(OF_LINES) & set(columns):
                columns[name] = columns[name].take(kept)
            n_kept_before = running_totals(new_codes >= 0, np.int32)
            ends = n_kept_before.take(np.cumsum(columns["size"]))
            columns["size"] = np.diff(ends, prepend=np.int32(0))
        return columns
