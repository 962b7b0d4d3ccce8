"""Shows a few rows as a table, in a notebook or at Python's prompt."""

import sys
from collections.abc import Sequence
from html import escape

import pyarrow as pa

from ruleduck.db.session import new_database

PLAIN_LINES = str.maketrans("┌┬┐├┼┤└┴┘─│", "+++++++++-|")
# Between two dollar signs, Jupyter would set an item's name as mathematics.
NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


def as_text(heading: str, table: pa.Table, notices: Sequence[str]) -> str:
    """The text has no character that standard output would fail on."""
    boxes = [_drawn(table)] if len(table) else []
    text = "\n".join([f"<{heading}>", *boxes, *notices])
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if not "┌".encode(encoding, "ignore"):
        text = text.translate(PLAIN_LINES)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def as_html(heading: str, table: pa.Table, notices: Sequence[str]) -> str:
    names = "".join(f"<th>{escape(name)}</th>" for name in table.column_names)
    rows = "".join(f"<tr>{''.join(map(_cell, row.values()))}</tr>" for row in table.to_pylist())
    notes = "".join(f"<p>{escape(line)}</p>" for line in [heading, *notices])
    whole = f"<table><thead><tr>{names}</tr></thead><tbody>{rows}</tbody></table>"
    return f'<div class="{NO_MATHEMATICS}">{whole}{notes}</div>'


def _drawn(table: pa.Table) -> str:
    """Draw a table as DuckDB does, but without the footer, which counts only the rows shown."""
    with new_database() as connection:
        box, last_corner, _footer = str(connection.from_arrow(table)).rpartition("┘")
    return box + last_corner


def _cell(value: object) -> str:
    side = "right" if isinstance(value, int | float) else "left"
    return f'<td style="text-align: {side}">{escape(_spelled(value))}</td>'


def _spelled(value: object) -> str:
    """
    >>> [_spelled(each) for each in (2 / 3, 123456.789, 1.5e-9, ["gin", "tonic"], None)]
    ['0.6667', '123456.79', '1.5e-09', '{gin, tonic}', '']
    """
    if isinstance(value, list):
        return "{" + ", ".join(map(_spelled, value)) + "}"
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 100 else f"{value:.4g}"
    return "" if value is None else str(value)
