"""Data frames, Arrow data and plain lists of baskets."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from ruleduck.arrays import arrow_table
from ruleduck.errors import InputError
from ruleduck.session import Session, blaming
from ruleduck.sources.columns import distinct_names, usual
from ruleduck.sources.relation import Relation

EXPECTED = (
    "a source is a path, a DuckDB connection or relation, a data frame, an Arrow table, "
    'or baskets such as [["milk", "bread"], ["milk"]]'
)


def register(data: Any, workspace: Session, named: Collection[str]) -> Relation:
    """Make Python data visible in the workspace, under the name `data`."""
    headings: dict[str, str] = {}
    with blaming("cannot read the data"):
        if hasattr(data, "to_arrow_reader"):  # A relation belongs to another connection.
            data = data.to_arrow_reader()
        elif hasattr(data, "reset_index") and hasattr(data, "columns"):
            # Typed by a sample, a late "007" or 1.5 among integers would become one of them.
            workspace.run(f"SET pandas_analyze_sample = {len(data) + 1}")
            data = _plain_frame(data, named)
            headings = distinct_names(map(str, data.columns))
            data = data.set_axis(list(headings), axis="columns")
        elif hasattr(data, "collect_schema"):
            headings = distinct_names(data.collect_schema().names())
            data = data.rename({heading: name for name, heading in headings.items()})
        elif isinstance(data, pa.Table):
            headings = distinct_names(data.column_names)
            data = data.rename_columns(list(headings))
        elif hasattr(data, "reset_index") or not hasattr(data, "__arrow_c_stream__"):
            data = _lines_of(data)
        workspace.connection.register("data", data)
    return Relation(workspace, "the data", "data", headings=headings)


def _plain_frame(frame: Any, named: Collection[str]) -> Any:
    """A pandas frame with no sparse columns, and with an index that is a key among its columns."""
    levels = [name for name in frame.index.names if isinstance(name, str) and name not in frame]
    if keys := [name for name in levels if name in named or usual("basket", [name])]:
        frame = frame.reset_index(keys)
    sparse = {
        name: kind.subtype for name, kind in frame.dtypes.items() if hasattr(kind, "fill_value")
    }
    frame = frame.astype(sparse) if sparse else frame
    types = {name: _plain_type(column) for name, column in frame.items()}
    changed = {name: kind for name, kind in types.items() if kind}
    return frame.astype(changed) if changed else frame


def _plain_type(column: Any) -> str | None:
    if str(column.dtype).startswith(("period", "interval")):  # DuckDB cannot read these.
        return "string"
    if column.dtype == float and column.hasnans:  # A blank turns a column of codes into floats.
        filled = column.dropna()
        return "Int64" if ((filled % 1 == 0) & (filled.abs() < 2**53)).all() else None
    return None


def _lines_of(baskets: object) -> pa.Table:
    """A line for each item, keyed by the basket's index."""
    if not _is_collection(baskets):
        raise InputError(f"cannot mine a value of type {type(baskets).__name__}; {EXPECTED}")
    if isinstance(baskets, np.ndarray) and baskets.size and np.isin(baskets, (0, 1)).all():
        raise InputError("a matrix of flags does not name its items; put it in a data frame")
    assert isinstance(baskets, Iterable)
    contents: list[list[Any]] = []
    for basket in baskets:
        if type(basket) is not list:
            if not _is_collection(basket):
                raise InputError(
                    f"basket {len(contents)} is {basket!r:.40}, not a list of items; {EXPECTED}"
                )
            basket = list(basket)
        contents.append(basket or [None])  # An empty basket still counts.
    items = [
        item if type(item) is str else _as_text(item) for item in chain.from_iterable(contents)
    ]
    keys = np.repeat(np.arange(len(contents)), np.fromiter(map(len, contents), int))
    try:
        return arrow_table(basket=keys, item=pa.array(items, pa.large_string()))
    except UnicodeError as error:
        raise InputError(f"an item is not valid Unicode text: {error}") from error


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _as_text(item: object) -> str | None:
    """An item as DuckDB would spell it. None, NaN and pandas' NA are missing values."""
    if isinstance(item, bool | np.bool_):
        return str(item).lower()
    text = str(item)
    return None if not isinstance(item, str) and text in {"None", "nan", "<NA>", "NaT"} else text
