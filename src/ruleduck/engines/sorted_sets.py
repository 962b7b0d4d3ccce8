"""The SQL function `sorted_set`: a list of codes in order, without repeats.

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
    bits = int(codes.max(initial=0)).bit_length()
    dtype = np.int32 if len(lists) << bits < 2**31 else np.int64
    floors: Ints = np.left_shift(np.arange(len(lists), dtype=dtype), bits)
    keys = floors.repeat(offsets[1:] - offsets[:-1]) | codes
    keys.sort()
    repeats = np.flatnonzero(keys[1:] == keys[:-1])
    starts = offsets - offsets[0]
    parts = starts - repeats.searchsorted(starts), np.delete(keys, repeats) & (1 << bits) - 1
    return pa.ListArray.from_arrays(*(to_arrow(np.asarray(each, np.int32)) for each in parts))
