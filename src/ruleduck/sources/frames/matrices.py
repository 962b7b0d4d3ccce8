"""Finds the marked cells of a wide frame with NumPy, in a time that suits a sparse matrix.

SQL would copy and spell every cell, though nearly all of a one-hot frame's are zero.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ruleduck.arrays import Flags, Ints, arrow_table, to_arrow
from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import ROW, bare, usual
from ruleduck.sources.frames.pandas_frames import may_wait, plain_frame
from ruleduck.sources.relation import Matrix, Relation, keep

FEWEST_COLUMNS = 20
EMPTY_FILLS = ("False", "0", "0.0", "nan", "<NA>")


class Marks(NamedTuple):
    """Some cells that are not zero, with an entry in each array for each cell."""

    rows: Ints
    columns: Ints
    amounts: NDArray[Any]


def as_matrix(
    frame: Any, headings: Mapping[str, str], settings: SourceSettings, workspace: Session
) -> Relation | None:
    """A pandas frame or an Arrow table, if it can only be a matrix with a column for each item."""
    if not may_be_matrix(len(headings), settings):
        return None
    names = list(headings)
    is_arrow = isinstance(frame, pa.Table)
    own_types = frame.schema.types if is_arrow else frame.dtypes
    kinds = dict(zip(names, map(_kind_of, own_types), strict=True))

    of_amounts = _columns_of_amounts(kinds, settings)
    places = [place for place, name in enumerate(names) if name in of_amounts]
    others = [name for name in names if name not in of_amounts]
    not_flags = [name for name in names if kinds[name] != "BOOLEAN"]
    if len(places) < FEWEST_COLUMNS or usual("item", not_flags) or usual("numbered item", others):
        return None

    rows = _numbered_rows(frame, others, workspace)
    types = rows.columns()
    if any(type_name.endswith("]") for type_name in types.values()):  # Lists may hold the items.
        return None

    parts = list(_arrow_marks(frame, places) if is_arrow else _pandas_marks(frame, places))
    amounts = np.concatenate([part.amounts for part in parts])
    if np.isinf(amounts).any():  # It is no quantity, so this may be no matrix.
        return None
    marks = arrow_table(
        # SQL counts rows and columns from one.
        at=np.concatenate([part.rows for part in parts]) + 1,
        place=np.concatenate([part.columns for part in parts]) + 1,
        amount=amounts.astype(float),
    )
    matrix = Matrix(
        types={name: types.get(name) or str(kinds[name]) for name in names},
        marks=keep(workspace, render("sources/frame_marks", row=ROW), tables={"marks": marks}),
    )
    tables = frozenset([rows.sql, matrix.marks])
    return replace(rows, scratch_tables=tables, headings=headings, matrix=matrix)


def _columns_of_amounts(kinds: Mapping[str, str | None], settings: SourceSettings) -> set[str]:
    """The columns of flags or numbers that no option names, and that are not named like keys."""
    names = list(kinds)
    named = set(map(bare, settings.named_columns()))
    keys = {*usual("basket", names), *usual("row number", names)}
    return {name for name in names if kinds[name] and name not in keys and bare(name) not in named}


def _numbered_rows(frame: Any, names: list[str], workspace: Session) -> Relation:
    """Some columns of the frame and each row's number, in a scratch table."""
    numbers = np.arange(1, len(frame) + 1)
    if isinstance(frame, pa.Table):
        rows = frame.select(names).append_column(ROW, to_arrow(numbers))
    else:
        rows = plain_frame(frame[names]).assign(**{ROW: numbers})
    return Relation(workspace, "the data", keep(workspace, "FROM rest", tables={"rest": rows}))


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
        is_flag = kind == pa.bool_()
        is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
    else:
        is_flag = kind.kind == "b"
        is_number = kind.kind in "iuf"  # NumPy's letters for signed, unsigned and floating.
    if is_flag:
        return "BOOLEAN"
    return "DOUBLE" if is_number else None


def _arrow_marks(table: pa.Table, places: Sequence[int]) -> Iterator[Marks]:
    for place in places:
        column = table.column(place)
        if column.null_count:  # NumPy has no NULL, but it has NaN.
            column = column.cast(pa.float64(), safe=False)
        yield _marks(column.to_numpy(), place)


def _pandas_marks(frame: Any, places: Sequence[int]) -> Iterator[Marks]:
    """Neighbours of one NumPy type are taken together, as they may be stored row by row."""
    kinds = list(frame.dtypes)
    for run in _runs_of_one_type(places, kinds):
        first = run[0]
        kind = kinds[first]
        block = frame.iloc[:, first : first + len(run)]
        if isinstance(kind, np.dtype):
            yield _marks(block.to_numpy(), first)
            continue
        is_sparse = hasattr(kind, "fill_value") and str(kind.fill_value) in EMPTY_FILLS
        for place, (_, column) in enumerate(block.items(), first):
            if is_sparse:  # It holds only its filled cells, and the row of each.
                filled = _marks(column.array.sp_values, place)
                yield filled._replace(rows=column.array.sp_index.indices[filled.rows])
            else:
                yield _marks(column.to_numpy(float, na_value=np.nan), place)


def _runs_of_one_type(places: Sequence[int], kinds: Sequence[object]) -> list[list[int]]:
    """The places, in runs of neighbours that have the same type.

    >>> _runs_of_one_type([0, 1, 2, 4], ["flag", "flag", "number", "text", "number"])
    [[0, 1], [2], [4]]
    """
    runs: list[list[int]] = []
    for place in places:
        if runs and runs[-1][-1] == place - 1 and kinds[place] == kinds[place - 1]:
            runs[-1].append(place)
        else:
            runs.append([place])
    return runs


def _marks(cells: NDArray[Any], first: int) -> Marks:
    """The marks of a column or of a block of columns, given the place of the first column."""
    if cells.ndim == 1:
        cells = cells[:, np.newaxis]
    # Going through the cells in the order in which they are stored spares a copy.
    order: Literal["C", "F"] = "C" if cells.strides[0] > cells.strides[1] else "F"
    # Unlike `!= 0`, these two tests leave out NaN.
    is_marked: Flags = cells if cells.dtype == bool else (cells > 0) | (cells < 0)
    rows, columns = np.unravel_index(np.flatnonzero(is_marked.ravel(order)), cells.shape, order)
    return Marks(rows, columns + first, cells[rows, columns])
