"""Prints rows for people to read.

Tables are laid out here, with rich only to measure text. For 2,000 rows rich's own `Table` took
2.0 s of CPU time against 0.08 s, and for a first screen 57 ms with its import against 5 ms.
tabulate is as quick as this, but pads each heading and does not fit a table to the terminal.
"""

import re
import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any

import click

Row = dict[str, Any]

NARROWEST_WRAPPED_COLUMN = 20
BETWEEN_COLUMNS = "  "
ITEMS_IN_A_CELL = 12
# The columns whose whole numbers are amounts, and so get commas, which an id or a year must not.
COUNT_COLUMN = re.compile("count$|earlier_count$|customers$|n_")
SUPPORTS = ("support", "antecedent_support", "consequent_support")
FORMATS = {
    **dict.fromkeys(SUPPORTS, "{:.2%}"),
    **dict.fromkeys(("confidence", "confidence_low", "confidence_high", "hit_rate"), "{:.1%}"),
    **dict.fromkeys(("improvement", "added_value"), "{:+.1%}"),
    **dict.fromkeys(("lift", "conviction", "odds_ratio", "chi_square"), "{:,.2f}"),
    **dict.fromkeys(("certainty", "zhangs_metric", "jaccard", "cosine"), "{:.3f}"),
    **dict.fromkeys(("kulczynski", "imbalance", "phi"), "{:.3f}"),
    **dict.fromkeys(("p_value", "adjusted_p_value"), "{:.2g}"),
    **dict.fromkeys(("top_customer_share", "anonymous_share"), "{:.1%}"),
    **dict.fromkeys(("revenue", "adjusted_lift"), "{:,.2f}"),
    "leverage": "{:.4f}",
}
# Significant digits of numbers that may have any scale.
DIGITS = {"mean": 5, "quality": 5, "score": 5, "probability": 6, "prediction": 6}


def printable(text: str) -> str:
    """Users' text must not move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", lambda found: ascii(found[0])[1:-1], text)


def note(*lines: str) -> None:
    """Say something beside the result, on standard error."""
    for line in lines:
        click.echo(printable(line), err=True)


def filled(rows: Sequence[Row], columns: Iterable[str] = ()) -> list[str]:
    """Return those of these columns, or of all, that have a value in some row."""
    return [name for name in columns or rows[0] if any(row[name] is not None for row in rows)]


def named(baskets: Sequence[Row]) -> list[str]:
    """Return the columns of baskets, with the items' labels, if any, in place of their values."""
    return [name for name in baskets[0] if name != "items" or "labels" not in baskets[0]]


def with_segment(rows: Sequence[Row], *columns: str) -> list[str]:
    """Return these columns, after the segment if the run has segments."""
    distinct = list(dict.fromkeys(columns))
    if any(row["segment"] != "" for row in rows):
        return ["segment", *distinct]
    return distinct


def cell(column: str, value: Any) -> str:
    """Write a value as suits its column.

    >>> cell("support", 0.000012), cell("count", 1200), cell("items", ["a", "b"])
    ('0.0012%', '1,200', '{a, b}')
    """
    if value is None:
        return ""
    if isinstance(value, list):
        shown = [printable(str(item)) for item in value[:ITEMS_IN_A_CELL]]
        if len(value) > len(shown):
            shown.append(f"and {len(value) - len(shown):,} more")
        return "{" + ", ".join(shown) + "}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    if not isinstance(value, int | float):
        return printable(str(value))
    if column.endswith("p_value") and value < 1e-300:
        return "<1e-300"
    if column in SUPPORTS and value < 0.001:
        return f"{value * 100:.2g}%"
    if column in DIGITS and isinstance(value, float):
        return str(float(f"{value:.{DIGITS[column]}g}"))
    if column in FORMATS:
        return FORMATS[column].format(value)
    return f"{value:,}" if COUNT_COLUMN.match(column) else str(value)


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
    """Numbers align right. On a terminal, the widest columns wrap to make the table fit.

    A column of `users_own` is not formatted as the measure whose name it may have.
    """
    from rich.cells import cell_len  # Here, so that `--help` does not wait for it.

    table = []
    for name in columns:
        heading = headings.get(name, name)
        formatted_as = "" if name in users_own else name
        cells = [cell(formatted_as, row[name]) for row in rows]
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
