"""Finds the marked cells of a wide frame with NumPy, in a time that suits a sparse matrix.

SQL would copy and spell every cell, though nearly all of a one-hot frame's are zero.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ruleduck.arrays import Flags, Ints, arrow_table, to_arrow
from ruleduck.db.session import Session
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import ROW, bare, usual
from ruleduck.sources.frames.pandas_frames import may_wait, plain_frame
from ruleduck.sources.relation import Matrix, Relation, keep

FEWEST_COLUMNS = 20
EMPTY_FILLS = ("False", "0", "0.0", "nan", "<NA>")

# The row, the column and the amount of some cells.
Marks = tuple[Ints, Ints, NDArray[Any]]


def as_matrix(
    frame: Any, headings: Mapping[str, str], settings: SourceSettings, workspace: Session
) -> Relation | None:
    """A pandas frame or an Arrow table, if it can only be a matrix with a column for each item."""
    if not may_be_matrix(len(headings), settings):
        return None
    names, is_arrow = list(headings), isinstance(frame, pa.Table)
    kinds = list(map(_kind_of, frame.schema.types if is_arrow else frame.dtypes))
    named = set(map(bare, settings.named_columns()))
    keys = {*usual("basket", names), *usual("row number", names)}
    is_amounts = {
        name: kind is not None and name not in keys and bare(name) not in named
        for name, kind in zip(names, kinds, strict=True)
    }
    places = [place for place, name in enumerate(names) if is_amounts[name]]
    others = [name for name in names if not is_amounts[name]]
    not_flags = [name for name, kind in zip(names, kinds, strict=True) if kind != "BOOLEAN"]
    if len(places) < FEWEST_COLUMNS or usual("item", not_flags) or usual("numbered item", others):
        return None

    numbers = np.arange(1, len(frame) + 1)
    if is_arrow:
        rest = frame.select(others).append_column(ROW, to_arrow(numbers))
    else:
        rest = plain_frame(frame[others]).assign(**{ROW: numbers})
    rows = Relation(workspace, "the data", keep(workspace, "FROM rest", tables={"rest": rest}))
    types = rows.columns()
    if any(type_name.endswith("]") for type_name in types.values()):
        return None

    found = _arrow_marks(frame, places) if is_arrow else _pandas_marks(frame, places)
    at, columns, amounts = map(np.concatenate, zip(*found, strict=True))
    if np.isinf(amounts).any():  # It is no quantity, so this may be no matrix.
        return None
    marks = arrow_table(at=at + 1, place=columns + 1, amount=amounts.astype(float))
    sql = (
        f'SELECT "at" AS {ROW}, CAST(place AS INTEGER) AS place, '
        "if(amount = 1, '1', CAST(amount AS VARCHAR)) AS value FROM marks"
    )
    matrix = Matrix(
        {name: types.get(name) or str(kind) for name, kind in zip(names, kinds, strict=True)},
        keep(workspace, sql, tables={"marks": marks}),
    )
    tables = frozenset([rows.sql, matrix.marks])
    return replace(rows, scratch_tables=tables, headings=headings, matrix=matrix)


def may_be_matrix(n_columns: int, settings: SourceSettings) -> bool:
    return (
        n_columns >= FEWEST_COLUMNS
        and isinstance(settings, BasketSettings)
        and may_wait(settings)
        and settings.shape in (None, "matrix")
        and not (settings.item or settings.item_separator)
    )


def _kind_of(kind: Any) -> str | None:
    """The type of a column of flags or plain numbers, near enough as DuckDB would call it."""
    if isinstance(kind, pa.DataType):
        is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
        return "BOOLEAN" if kind == pa.bool_() else "DOUBLE" if is_number else None
    return "BOOLEAN" if kind.kind == "b" else "DOUBLE" if kind.kind in "iuf" else None


def _arrow_marks(table: pa.Table, places: Sequence[int]) -> Iterator[Marks]:
    for place in places:
        column = table.column(place)
        column = column.cast(pa.float64(), safe=False) if column.null_count else column
        yield _marks(column.to_numpy(), place)


def _pandas_marks(frame: Any, places: Sequence[int]) -> Iterator[Marks]:
    """Neighbours of one NumPy type are taken together, as they may be stored row by row."""
    kinds = list(frame.dtypes)
    for (_, kind), run in groupby(enumerate(places), lambda at: (at[1] - at[0], kinds[at[1]])):
        first, *rest = (place for _, place in run)
        block = frame.iloc[:, first : first + 1 + len(rest)]
        if isinstance(kind, np.dtype):
            yield _marks(block.to_numpy(), first)
            continue
        for place, (_, column) in enumerate(block.items(), first):
            cells = column.array
            if hasattr(kind, "fill_value") and str(kind.fill_value) in EMPTY_FILLS:
                at, columns, amounts = _marks(cells.sp_values, place)
                yield cells.sp_index.indices[at], columns, amounts
            else:
                yield _marks(column.to_numpy(float, na_value=np.nan), place)


def _marks(cells: NDArray[Any], first: int) -> Marks:
    """Those of a column, or of a block of columns, from the place of the first."""
    cells = cells if cells.ndim == 2 else cells[:, np.newaxis]
    order: Any = "C" if cells.strides[0] > cells.strides[1] else "F"
    is_marked: Flags = cells if cells.dtype == bool else (cells > 0) | (cells < 0)  # Not NaN.
    at, columns = np.unravel_index(np.flatnonzero(is_marked.ravel(order)), cells.shape, order)
    return at, columns + first, cells[at, columns]
