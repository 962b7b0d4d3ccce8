"""Chooses the columns of a table by what its rows hold."""

from collections.abc import Iterable, Sequence

from ruleduck.cli.cells import Row


def filled_columns(rows: Sequence[Row], columns: Iterable[str] = ()) -> list[str]:
    """Return those of these columns, or of all, that have a value in some row."""
    return [name for name in columns or rows[0] if any(row[name] is not None for row in rows)]


def basket_columns(baskets: Sequence[Row]) -> list[str]:
    """Return the columns of baskets, with the items' labels, if any, in place of their values."""
    return [name for name in baskets[0] if name != "items" or "labels" not in baskets[0]]


def with_segment(rows: Sequence[Row], *columns: str) -> list[str]:
    """Return these columns, after the segment if the run has segments."""
    distinct = list(dict.fromkeys(columns))
    if any(row["segment"] != "" for row in rows):
        return ["segment", *distinct]
    return distinct
