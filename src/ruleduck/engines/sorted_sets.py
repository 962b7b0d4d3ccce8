"""Gives DuckDB the function `sorted_set`, which puts a list of codes in order, without repeats.

DuckDB's `list_sort` and a filter on equal neighbours take twice as long, and `list_distinct`
longer still. This can go when they are as fast.
"""

import numpy as np
import pyarrow as pa
from duckdb.func import ARROW

from ruleduck.arrays import Ints, to_arrow, to_numpy
from ruleduck.db.session import Connection


def register(connection: Connection) -> None:
    connection.create_function("sorted_set", sorted_sets, ["INTEGER[]"], "INTEGER[]", type=ARROW)


def sorted_sets(column: pa.ChunkedArray) -> pa.ListArray:
    """One sort serves all the lists, as each code has its list's number in its high bits.

    >>> sorted_sets(pa.chunked_array([[[7, 0, 7], [], [3, 2]]], pa.list_(pa.int32()))).to_pylist()
    [[0, 7], [], [2, 3]]
    """
    lists = column.combine_chunks()
    offsets = to_numpy(lists.offsets)
    codes = to_numpy(lists.values)[offsets[0] : offsets[-1]]

    code_bits = int(codes.max(initial=0)).bit_length()
    key_type = np.int32 if (len(lists) << code_bits) < 2**31 else np.int64
    high_bits: Ints = np.left_shift(np.arange(len(lists), dtype=key_type), code_bits)
    keys = high_bits.repeat(offsets[1:] - offsets[:-1]) | codes
    keys.sort()

    # Each list starts earlier by the number of repeats before it.
    repeats = np.flatnonzero(keys[1:] == keys[:-1])
    starts = offsets - offsets[0]
    new_offsets = np.asarray(starts - repeats.searchsorted(starts), np.int32)
    code_mask = (1 << code_bits) - 1
    new_codes = np.asarray(np.delete(keys, repeats) & code_mask, np.int32)
    return pa.ListArray.from_arrays(to_arrow(new_offsets), to_arrow(new_codes))
