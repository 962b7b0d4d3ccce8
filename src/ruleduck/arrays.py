"""Moves numbers between NumPy and Arrow.

This goes by buffers, as `pyarrow.array` and `to_numpy` import pandas wherever it is installed,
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
    """A column of signed integers or doubles, without NULLs."""
    kind = "float" if pa.types.is_floating(column.type) else "int"
    dtype = np.dtype(f"{kind}{column.type.bit_width}")
    chunks = [
        np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize)
        for chunk in getattr(column, "chunks", [column])
        if len(chunk)
    ]
    if isinstance(column, pa.Array) and chunks:
        return chunks[0]
    return np.concatenate([np.empty(0, dtype), *chunks])


def to_arrow(values: NDArray[Any]) -> pa.Array:
    """A vector as a column, or a matrix as a column of lists with one list for each row."""
    if values.ndim == 2:
        offsets = np.arange(len(values) + 1, dtype=np.int64) * values.shape[1]
        return pa.LargeListArray.from_arrays(to_arrow(offsets), to_arrow(values.reshape(-1)))
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def arrow_table(**columns: NDArray[Any] | pa.Array | pa.ChunkedArray) -> pa.Table:
    arrays = [to_arrow(each) if isinstance(each, np.ndarray) else each for each in columns.values()]
    return pa.Table.from_arrays(arrays, names=list(columns))


def concatenated(parts: Sequence[Any]) -> list[NDArray[Any]]:
    """The array fields of some dataclasses, each joined along its last axis."""
    columns = ([getattr(part, field.name) for part in parts] for field in fields(parts[0]))
    return [
        np.concatenate(column, axis=-1) if len(parts) > 1 else column[0]
        for column in columns
        if isinstance(column[0], np.ndarray)
    ]


def distinct_rows(matrix: Ints) -> tuple[Ints, Ints]:
    """The distinct rows in order, and the place of each row among them. No value is negative.

    >>> [part.tolist() for part in distinct_rows(np.array([[3, 1], [2, 9], [3, 1]]))]
    [[[2, 9], [3, 1]], [1, 0, 1]]
    """
    as_bytes = np.ascontiguousarray(matrix, ">i4").view(f"V{4 * matrix.shape[1]}").ravel()
    _, firsts, places = np.unique(as_bytes, return_index=True, return_inverse=True)
    return matrix[firsts], places


def runs_within(weights: NDArray[Any], budget: float) -> list[slice]:
    """Cut a sequence into runs whose weights fit a budget. A heavier element stands alone.

    >>> [(run.start, run.stop) for run in runs_within(np.array([2, 2, 9, 1, 3]), 4)]
    [(0, 2), (2, 3), (3, 5)]
    """
    totals = np.cumsum(weights)
    runs, start = [], 0
    while start < len(weights):
        stop = int(np.searchsorted(totals, totals[start] - weights[start] + budget, "right"))
        runs.append(slice(start, max(stop, start + 1)))
        start = runs[-1].stop
    return runs


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Several ranges, end to end.

    >>> ranges(np.array([5, 1]), np.array([2, 3])).tolist()
    [5, 6, 1, 2, 3]
    """
    shifts = starts - (np.cumsum(lengths) - lengths)
    values: Ints = np.repeat(shifts, lengths) + np.arange(lengths.sum())
    return values
