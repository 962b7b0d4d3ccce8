"""Data frames, Arrow data and plain lists of baskets."""

import math
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from types import NoneType
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa

from ruleduck.arrays import arrow_table, to_arrow
from ruleduck.db.session import Session, blaming
from ruleduck.errors import InputError
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import distinct_names
from ruleduck.sources.frames import matrices, pandas_frames
from ruleduck.sources.relation import Relation, refuse_too_wide
from ruleduck.sources.unread import Ready, Scan, Unread

EXPECTED = (
    "a source is a path, a DuckDB connection or relation, a data frame, an Arrow table or dataset, "
    'a Delta table, or baskets such as [["milk", "bread"], ["milk"]]'
)
# A class comes before any that it derives from.
TYPE_NAMES: dict[Any, str] = {
    bool | np.bool_: "BOOLEAN",
    int | np.integer: "BIGINT",
    float | np.floating: "DOUBLE",
    Decimal: "DECIMAL",
    datetime: "TIMESTAMP",
    date: "DATE",
    UUID: "UUID",
}


def select(data: Any, workspace: Session, settings: SourceSettings) -> Unread:
    """The rows that `--query` and `--where` choose. Their SQL knows the data as `data`."""
    if settings.table is not None:
        raise InputError("--table needs a database; Python data is one table already")
    whole = _register(data, workspace, settings)
    if settings.query is not None:
        query = Relation(workspace, "the query", "").queried(settings.query)
        return Scan(query.where(settings.where))
    if settings.where is not None:
        return Scan(whole.outline.where(settings.where))
    return whole


def _register(data: Any, workspace: Session, settings: SourceSettings) -> Unread:
    """Make Python data visible in the workspace, under the name `data`.

    Frames are known by their methods, so that neither pandas nor Polars has to be imported.
    """
    headings: dict[str, str] = {}
    with blaming("cannot read the data"):
        if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
            data = _table_of(data)
        is_duckdb_relation = hasattr(data, "to_arrow_reader")
        if is_duckdb_relation:  # It belongs to another connection.
            return _registered(data.to_arrow_reader(), headings, workspace)
        is_pandas = hasattr(data, "reset_index")
        if is_pandas and hasattr(data, "columns"):
            rows = _of_pandas_frame(data, workspace, settings)
            names = [name for name in data.columns if name not in settings.named_columns()]
            return replace(rows, outline=replace(rows.outline, heading_type=_type_of(names)))

        is_polars = hasattr(data, "collect_schema")
        if is_polars:
            headings = distinct_names(data.collect_schema().names())
            data = data.rename({heading: name for name, heading in headings.items()})
            if hasattr(data, "to_arrow") and matrices.may_be_matrix(len(headings), settings):
                data = data.to_arrow()
        elif isinstance(data, pa.Table):
            headings = distinct_names(data.column_names)
            data = data.rename_columns(list(headings))
        elif is_pandas or not hasattr(data, "__arrow_c_stream__"):  # A Series holds baskets too.
            lines, item_type = _lines_of(data)
            rows = _registered(lines, headings, workspace)
            outline = replace(rows.outline, item_type=item_type, made_up_key="basket")
            return replace(rows, outline=outline)
        if isinstance(data, pa.Table) and (
            matrix := matrices.as_matrix(data, headings, settings, workspace)
        ):
            return Ready(matrix)
        return _registered(data, headings, workspace)


def _of_pandas_frame(frame: Any, workspace: Session, settings: SourceSettings) -> Unread:
    # Typed by a sample, a late "007" or 1.5 among integers would become one of them.
    workspace.run(f"SET pandas_analyze_sample = {len(frame) + 1}")
    frame = pandas_frames.with_keys_of_index(frame, settings.named_columns())
    headings = distinct_names(map(str, frame.columns))
    frame = frame.copy(deep=False)  # The caller's frame keeps its names.
    frame.columns = list(headings)
    if matrix := matrices.as_matrix(frame, headings, settings, workspace):
        return Ready(matrix)
    if pandas_frames.may_wait(settings):
        return pandas_frames.unread(frame, headings, workspace)
    return _registered(pandas_frames.plain_frame(frame), headings, workspace)


def _registered(data: Any, headings: Mapping[str, str], workspace: Session) -> Unread:
    workspace.connection.register("data", data)
    is_in_memory = hasattr(data, "shape")  # A stream or a lazy frame has none.
    return Scan(Relation(workspace, "the data", "data", headings=headings), is_ordered=is_in_memory)


def _table_of(records: Sequence[Any]) -> pa.Table:
    """A row for each dictionary, and a column for each key that any of them has."""
    for place, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise InputError(f"row {place} is {record!r:.40}, not a dictionary like the first")
    names = list(dict.fromkeys(chain.from_iterable(records)))
    refuse_too_wide(len(names), "the data")
    columns = [_column_of([record.get(name) for record in records]) for name in names]
    return pa.table(columns, list(map(str, names)))


def _column_of(cells: list[Any]) -> pa.Array:
    """The cells as an array. Mixed ones become text: Arrow would make 1.0 of True."""
    kinds = set(map(type, cells)) - {NoneType}
    if len(kinds) > 1 and all(math.isnan(cell) for cell in cells if type(cell) is float):
        kinds.discard(float)  # They stand for missing values.
    if len(kinds) == 1 or not any(issubclass(kind, bool | date) for kind in kinds):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(cells, from_pandas=True)
    if kinds.isdisjoint(pandas_frames.COLLECTIONS):
        return _texts(cells)
    lists = [list(map(_as_text, pandas_frames.as_list(cell))) for cell in cells]
    return pa.array(lists, pa.list_(pa.string()))


def _lines_of(baskets: object) -> tuple[pa.Table, str | None]:
    """A line for each item, keyed by the basket's index; and the type that the items had."""
    if not _is_collection(baskets):
        raise InputError(f"cannot mine a value of type {type(baskets).__name__}; {EXPECTED}")
    if isinstance(baskets, np.ndarray) and baskets.size and ((baskets == 0) | (baskets == 1)).all():
        raise InputError("a matrix of flags does not name its items; put it in a data frame")
    assert isinstance(baskets, Iterable)
    items: list[Any] = []
    ends: list[int] = [0]
    for basket in baskets:
        if type(basket) not in (list, tuple, set) and not _is_collection(basket):
            raise InputError(
                f"basket {len(ends) - 1} is {basket!r:.40}, not a list of items; {EXPECTED}"
            )
        items.extend(basket)
        if len(items) == ends[-1]:  # An empty basket still counts.
            items.append(None)
        ends.append(len(items))
    keys = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
    item_type = _type_of(items)
    if item_type == "BIGINT":
        with suppress(OverflowError, TypeError):  # One is too large, or is missing.
            return arrow_table(basket=keys, item=np.array(items, np.int64)), item_type
    return arrow_table(basket=keys, item=_texts(items)), item_type


def _type_of(values: Sequence[object]) -> str | None:
    """DuckDB's name for the type that all the values have, unless they are text or are mixed.

    >>> _type_of([7, None, np.int8(8)]), _type_of([7, "8"]), _type_of([True])
    ('BIGINT', None, 'BOOLEAN')
    """
    if values and type(values[0]) is str:  # The usual case needs no pass.
        return None
    names = {
        next((name for base, name in TYPE_NAMES.items() if issubclass(kind, base)), None)
        for kind in set(map(type, values)) - {NoneType}
    }
    if names == {"BIGINT", "DOUBLE"}:  # As where NaN stands for a missing code.
        return "DOUBLE"
    return names.pop() if len(names) == 1 else None


def _texts(values: list[Any]) -> pa.Array:
    """The values as an array of text.

    It is built from buffers, as `pyarrow.array` imports pandas, which outlasts a small job.
    """
    is_filled = None
    try:
        joined = "".join(values)
    except TypeError:  # Some are not text.
        values = [each if type(each) is str else _as_text(each) for each in values]
        _, is_filled = to_arrow(np.array([each is not None for each in values])).buffers()
        values = [each or "" for each in values]
        joined = "".join(values)
    try:
        data = joined.encode()
    except UnicodeEncodeError as error:
        wrong = joined[error.start : error.end]
        raise InputError(f"an item holds {wrong!r}, which is not valid Unicode text") from None
    lengths = map(len, values if joined.isascii() else map(str.encode, values))
    offsets = np.fromiter(chain([0], lengths), np.int64, len(values) + 1).cumsum()
    buffers = [is_filled, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(values), buffers)


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _as_text(item: object) -> str | None:
    """An item as DuckDB would spell it. None, NaN and pandas' NA are missing values."""
    if isinstance(item, bool | np.bool_):
        return str(item).lower()
    if isinstance(item, list | set | dict | np.ndarray):
        raise InputError(f"an item must be one value, and {reprlib.repr(item)} is not")
    if isinstance(item, float | np.floating) and item.is_integer():
        code = int(item)  # A blank among codes has made floats of them.
        if abs(code) < pandas_frames.FLOATS_EXACT_BELOW:
            return str(code)
    text = str(item)
    is_missing = not isinstance(item, str) and text in {"None", "nan", "<NA>", "NaT"}
    return None if is_missing else text
