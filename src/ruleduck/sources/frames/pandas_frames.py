"""Brings a pandas frame's columns to DuckDB, with types that it reads as they were meant."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ruleduck.db.session import Session, blaming
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import usual
from ruleduck.sources.relation import Relation
from ruleduck.sources.unread import Scan, Unread

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
SAMPLED_ROWS = 20_000
# A float holds every whole number below this.
FLOATS_EXACT_BELOW = 2**53


@dataclass(frozen=True, kw_only=True)
class _UnreadFrame(Unread):
    """A frame whose outline has only its first rows, until it is known which columns are needed."""

    frame: Any

    def read(
        self, workspace: Session, names: Sequence[str] = (), codes: Collection[str] = ()
    ) -> Relation:
        with blaming(f"cannot read {self.outline.name}"):
            needed = self.frame[list(names)] if names else self.frame
            workspace.connection.register("data", plain_frame(needed))
        return Scan(self.outline).read(workspace, names, codes)


def may_wait(settings: SourceSettings) -> bool:
    """Whether the rows will go through `read` before any SQL needs them all."""
    return isinstance(settings, BasketSettings) and not (
        settings.query or settings.where or settings.missing
    )


def unread(frame: Any, headings: Mapping[str, str], workspace: Session) -> Unread:
    """The frame, of which DuckDB sees only a sample for now.

    It would look at every value of a column of objects, whether that is needed or not.
    """
    sample = frame.head(SAMPLED_ROWS)
    blank = [name for name, cells in sample.items() if cells.dtype == object and not cells.count()]
    if blank and len(frame):  # The type of such a column shows in its first filled row.
        first_filled = [frame[name].notna().argmax() for name in blank]
        sample = frame.iloc[[*range(len(sample)), *first_filled]]
    workspace.connection.register("data", plain_frame(sample))
    outline = Relation(workspace, "the data", "data", headings=headings)
    return _UnreadFrame(outline, is_ordered=True, frame=frame)


def with_keys_of_index(frame: Any, named: Collection[str]) -> Any:
    """The frame, with a column for each level of its index that is named, or looks like a key."""
    levels = [name for name in frame.index.names if isinstance(name, str) and name not in frame]
    keys = [name for name in levels if name in named or usual("basket", [name])]
    return frame.reset_index(keys) if keys else frame


def plain_frame(frame: Any) -> Any:
    """The frame with types that DuckDB reads rightly. Its columns must have distinct names."""
    changed = {
        name: plain for name, column in frame.items() if (plain := _plain(column)) is not column
    }
    if not changed:
        return frame
    return type(frame)(dict(frame.items()) | changed, copy=False)


def _plain(column: Any) -> Any:
    """The column itself, unless it has to be converted."""
    is_sparse = hasattr(column.dtype, "fill_value")
    if is_sparse:
        column = column.sparse.to_dense()
    if column.dtype == object:
        kinds = set(map(type, column.to_numpy()))
        if kinds != {list} and not kinds.isdisjoint(COLLECTIONS):
            return column.map(as_list, na_action="ignore")
    elif column.dtype == float and column.hasnans:  # A blank turns a column of codes into floats.
        filled = column.dropna()
        if ((filled % 1 == 0) & (filled.abs() < FLOATS_EXACT_BELOW)).all():
            return column.astype("Int64")
    elif column.dtype.name.startswith(("period", "interval")):  # DuckDB cannot read these.
        return column.astype("string")
    return column


def as_list(cell: Any) -> Any:
    """A cell as a list. DuckDB would read a mix of lists and lone values as text."""
    if isinstance(cell, np.ndarray):
        return cell.tolist()
    return list(cell) if isinstance(cell, COLLECTIONS) else [cell]
