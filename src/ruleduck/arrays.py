"""Moves numbers between NumPy and Arrow, and has the few array operations that NumPy lacks.

Numbers move by buffers, as `pyarrow.array` and `to_numpy` import pandas wherever it is installed,
which takes longer than a small job.
"""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def to_numpy(column: pa.ChunkedArray | pa.Array) -> NDArray[Any]:
    """Read a column of signed integers or doubles. It must have no NULLs."""
    kind = "float" if pa.types.is_floating(column.type) else "int"
    dtype = np.dtype(f"{kind}{column.type.bit_width}")
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    views = [
        np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize)
        for chunk in chunks
        if len(chunk)
    ]
    if isinstance(column, pa.Array) and views:
        return views[0]
    return np.concatenate([np.empty(0, dtype), *views])


def to_arrow(values: NDArray[Any]) -> pa.Array:
    """Make a column of a vector, or a column of lists of a matrix, with a list for each row."""
    if values.ndim == 2:
        offsets = np.arange(len(values) + 1, dtype=np.int64) * values.shape[1]
        return pa.LargeListArray.from_arrays(to_arrow(offsets), to_arrow(values.reshape(-1)))
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    no_nulls = None
    buffers = [no_nulls, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def arrow_table(**columns: NDArray[Any] | pa.Array | pa.ChunkedArray) -> pa.Table:
    arrays = [to_arrow(each) if isinstance(each, np.ndarray) else each for each in columns.values()]
    return pa.Table.from_arrays(arrays, names=list(columns))


def concatenated_fields(parts: Sequence[Any]) -> dict[str, NDArray[Any]]:
    """Put some dataclasses end to end: each of their array fields, along its last axis."""
    columns = {}
    for field in fields(parts[0]):
        arrays = [getattr(part, field.name) for part in parts]
        if isinstance(arrays[0], np.ndarray):
            # A single part is not copied.
            columns[field.name] = np.concatenate(arrays, axis=-1) if len(parts) > 1 else arrays[0]
    return columns


def paired(high: Ints, low: Ints) -> Ints:
    """Make one number of each two, which sorts by the first and then by the second.

    Both must fit in 31 bits, and neither may be negative.
    """
    keys: Ints = high.astype(np.int64) << 32 | low
    return keys


def distinct_rows(matrix: Ints) -> tuple[Ints, Ints]:
    """Return the distinct rows in order, and each row's place among them. No value is negative.

    >>> [part.tolist() for part in distinct_rows(np.array([[3, 1], [2, 9], [3, 1]]))]
    [[[2, 9], [3, 1]], [1, 0, 1]]
    """
    # As big-endian bytes, rows sort as their numbers do.
    as_bytes = np.ascontiguousarray(matrix, ">i4").view(f"V{4 * matrix.shape[1]}").ravel()
    _, firsts, places = np.unique(as_bytes, return_index=True, return_inverse=True)
    return matrix[firsts], places


def runs_within(weights: NDArray[Any], budget: float) -> list[slice]:
    """Cut a sequence into runs whose weights fit a budget. A heavier element stands alone.

    >>> [(run.start, run.stop) for run in runs_within(np.array([2, 2, 9, 1, 3]), 4)]
    [(0, 2), (2, 3), (3, 5)]
    """
    totals = np.cumsum(weights)
    runs = []
    start = 0
    while start < len(weights):
        total_before = totals[start] - weights[start]
        stop = int(np.searchsorted(totals, total_before + budget, "right"))
        stop = max(stop, start + 1)
        runs.append(slice(start, stop))
        start = stop
    return runs


def starts_of(lengths: Ints) -> Ints:
    """Say where each of several lists starts, when they lie end to end.

    >>> starts_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2]
    """
    return np.cumsum(lengths) - lengths


def running_totals(values: Ints | Flags, dtype: type[np.signedinteger[Any]] = np.int64) -> Ints:
    """Add up the values before each place, and then all of them.

    >>> running_totals(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    totals = np.zeros(len(values) + 1, dtype)
    np.cumsum(values, out=totals[1:])
    return totals


def owners_of(lengths: Ints) -> Ints:
    """Say which list each element belongs to, when several lie end to end.

    >>> owners_of(np.array([2, 0, 3])).tolist()
    [0, 0, 2, 2, 2]
    """
    return np.arange(len(lengths)).repeat(lengths)


def flagged(indexes: Ints, length: int) -> Flags:
    """Return so many flags, of which those at some indexes are true."""
    flags = np.zeros(length, bool)
    flags[indexes] = True
    return flags


def is_run_start(values: Ints) -> Flags:
    """Say of each value whether it differs from the one before."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start


def distinct(values: Ints) -> Ints:
    """Return each value once, in order. `np.unique` is slower, and slow to import."""
    in_order = np.sort(values, axis=None)
    return in_order[is_run_start(in_order)]


def run_starts(values: Ints) -> Ints:
    """Say where each run of equal values starts.

    >>> run_starts(np.array([4, 4, 7, 4])).tolist()
    [0, 2, 3]
    """
    return np.flatnonzero(is_run_start(values))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Lay several ranges end to end.

    >>> ranges(np.array([5, 1]), np.array([2, 3])).tolist()
    [5, 6, 1, 2, 3]
    """
    shifts = starts - starts_of(lengths)
    values: Ints = np.repeat(shifts, lengths) + np.arange(lengths.sum())
    return values
