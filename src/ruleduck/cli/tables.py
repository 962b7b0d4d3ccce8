"""Prints rows for people to read."""

import re
import shutil
import sys
import textwrap
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import click

NARROWEST_WRAPPED_COLUMN = 24
FORMATS = {
    "support": "{:.2%}",
    "confidence": "{:.1%}",
    "improvement": "{:+.1%}",
    "leverage": "{:.4f}",
    "lift": "{:,.2f}",
    "conviction": "{:,.2f}",
}


def printable(text: str) -> str:
    """Users' text must not move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)


def cell(column: str, value: Any) -> str:
    """
    >>> cell("support", 0.000012), cell("count", 1200), cell("items", ["a", "b"])
    ('0.0012%', '1,200', '{a, b}')
    """
    if value is None:
        return ""
    if isinstance(value, list):
        return "{" + ", ".join(map(printable, value)) + "}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if not isinstance(value, int | float):
        return printable(str(value))
    if column == "support" and value < 0.001:
        return f"{value * 100:.2g}%"
    return FORMATS.get(column, "{:,}" if re.match("count$|n_", column) else "{}").format(value)


def print_table(rows: Sequence[dict[str, Any]], columns: Sequence[str]) -> None:
    """Numbers align right. On a terminal, the widest column wraps to make the table fit."""
    from rich.cells import cell_len

    lines = [list(columns), *([cell(name, row[name]) for name in columns] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    is_number = [any(type(row[name]) in (int, float) for row in rows) for name in columns]
    widest = widths.index(max(widths))
    if sys.stdout.isatty():
        excess = max(0, sum(widths) + 2 * (len(widths) - 1) - shutil.get_terminal_size().columns)
        widths[widest] = max(widths[widest] - excess, min(widths[widest], NARROWEST_WRAPPED_COLUMN))

    def aligned(cells: Sequence[str]) -> str:
        gaps = (" " * (width - cell_len(text)) for text, width in zip(cells, widths, strict=True))
        parts = zip(cells, gaps, is_number, strict=True)
        return "  ".join(gap + text if right else text + gap for text, gap, right in parts).rstrip()

    output = [click.style(aligned(lines[0]), bold=True)]
    for cells in lines[1:]:
        pieces = [cells[widest]]
        if len(pieces[0]) > widths[widest]:
            pieces = textwrap.wrap(pieces[0], widths[widest], subsequent_indent="  ")
        for piece in pieces:
            cells[widest] = piece
            output.append(aligned(cells))
            cells = [""] * len(cells)
    click.echo("\n".join(output))
