"""Brings a pandas frame to the types that DuckDB reads as they were meant."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ruleduck.sources.columns import usual

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def with_keys_of_index(frame: Any, named: Collection[str]) -> Any:
    levels = [name for name in frame.index.names if isinstance(name, str) and name not in frame]
    keys = [name for name in levels if name in named or usual("basket", [name])]
    return frame.reset_index(keys) if keys else frame


def plain_frame(frame: Any) -> Any:
    """The frame's columns must have distinct names."""
    changed = {
        name: plain for name, column in frame.items() if (plain := _plain(column)) is not column
    }
    return type(frame)({**dict(frame.items()), **changed}, copy=False) if changed else frame


def _plain(column: Any) -> Any:
    if hasattr(column.dtype, "fill_value"):
        column = column.sparse.to_dense()
    if column.dtype == object:
        kinds = set(map(type, column.to_numpy()))
        if kinds != {list} and not kinds.isdisjoint(COLLECTIONS):
            return column.map(_as_list, na_action="ignore")
    elif column.dtype == float and column.hasnans:  # A blank turns a column of codes into floats.
        filled = column.dropna()
        if ((filled % 1 == 0) & (filled.abs() < 2**53)).all():
            return column.astype("Int64")
    elif column.dtype.name.startswith(("period", "interval")):  # DuckDB cannot read these.
        return column.astype("string")
    return column


def _as_list(cell: Any) -> Any:
    """DuckDB would read a mix of lists and lone values as text, brackets and all."""
    if isinstance(cell, np.ndarray):
        return cell.tolist()
    return list(cell) if isinstance(cell, COLLECTIONS) else [cell]
