"""Prints rows for people to read.

Tables are laid out here, with rich only to measure text. For 2,000 rows rich's own `Table` took
2.0 s of CPU time against 0.08 s, and for a first screen 57 ms with its import against 5 ms.
tabulate is as quick as this, but pads each heading and does not fit a table to the terminal.
"""

import shutil
import sys
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import click

from ruleduck.cli.cells import Row, cell
from ruleduck.escapes import as_it_will_print

NARROWEST_WRAPPED_COLUMN = 20
BETWEEN_COLUMNS = "  "


@dataclass
class _Column:
    heading: str
    cells: list[str]
    width: int
    aligns_right: bool

    def wrapped(self, text: str) -> list[str]:
        if len(text) <= self.width:
            return [text]
        return textwrap.wrap(text, self.width, subsequent_indent="  ")


def print_table(
    rows: Sequence[Row],
    columns: Sequence[str],
    headings: Mapping[str, str] = {},
    users_own: Collection[str] = (),
) -> None:
    """Print rows with their numbers aligned right. On a terminal, wide columns wrap to fit.

    A column of `users_own` is not formatted as the measure whose name it may have.
    """
    from rich.cells import cell_len  # Here, so that `--help` does not wait for it.

    table = []
    for name in columns:
        heading = as_it_will_print(headings.get(name, name))
        formatted_as = "" if name in users_own else name
        cells = [as_it_will_print(cell(formatted_as, row[name])) for row in rows]
        width = max(map(cell_len, [heading, *cells]))
        has_numbers = any(type(row[name]) in (int, float) for row in rows)
        table.append(_Column(heading, cells, width, aligns_right=has_numbers))
    if sys.stdout.isatty():
        _narrow_to_fit(table, shutil.get_terminal_size().columns)

    def aligned(texts: Sequence[str]) -> str:
        padded = []
        for column, text in zip(table, texts, strict=True):
            padding = " " * (column.width - cell_len(text))
            padded.append(padding + text if column.aligns_right else text + padding)
        return BETWEEN_COLUMNS.join(padded).rstrip()

    lines = [click.style(aligned([column.heading for column in table]), bold=True)]
    for position in range(len(rows)):
        wrapped_cells = [column.wrapped(column.cells[position]) for column in table]
        lines.extend(aligned(texts) for texts in zip_longest(*wrapped_cells, fillvalue=""))
    click.echo("\n".join(lines))


def _narrow_to_fit(table: Sequence[_Column], screen_width: int) -> None:
    """Take room from the widest columns, until the table fits or they can spare no more."""
    room = screen_width - len(BETWEEN_COLUMNS) * (len(table) - 1)
    limit = min(max(column.width for column in table), room)
    while limit >= NARROWEST_WRAPPED_COLUMN and sum(column.width for column in table) > room:
        for column in table:
            column.width = min(column.width, limit)
        limit -= 1
