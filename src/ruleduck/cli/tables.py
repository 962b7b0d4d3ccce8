"""Prints rows for people to read."""

import re
import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import Any

import click

Row = dict[str, Any]

NARROWEST_WRAPPED_COLUMN = 20
ITEMS_IN_A_CELL = 20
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
    """Those of these columns, or of all, that have a value in some row."""
    return [name for name in columns or rows[0] if any(row[name] is not None for row in rows)]


def named(baskets: Sequence[Row]) -> list[str]:
    """The columns of baskets, with the items' labels in place of their values if they have any."""
    return [name for name in baskets[0] if name != "items" or "labels" not in baskets[0]]


def with_segment(rows: Sequence[Row], *columns: str) -> list[str]:
    """These columns, after the segment if the run has segments."""
    return ["segment"] * any(row["segment"] != "" for row in rows) + list(dict.fromkeys(columns))


def cell(column: str, value: Any) -> str:
    """
    >>> cell("support", 0.000012), cell("count", 1200), cell("items", ["a", "b"])
    ('0.0012%', '1,200', '{a, b}')
    """
    if value is None:
        return ""
    if isinstance(value, list):
        shown, hidden = value[:ITEMS_IN_A_CELL], len(value) - ITEMS_IN_A_CELL
        more = f", and {hidden:,} more" if hidden > 0 else ""
        return "{" + ", ".join(printable(str(each)) for each in shown) + more + "}"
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
    return FORMATS.get(
        column, "{:,}" if re.match("count$|earlier_count$|customers$|n_", column) else "{}"
    ).format(value)


def print_table(
    rows: Sequence[Row],
    columns: Sequence[str],
    headings: Mapping[str, str] = {},
    users_own: Collection[str] = (),
) -> None:
    """Numbers align right. On a terminal, the widest columns wrap to make the table fit.

    A column of `users_own` is not formatted as the measure whose name it may have.
    """
    from rich.cells import cell_len

    titles = [headings.get(name, name) for name in columns]
    kinds = {name: "" if name in users_own else name for name in columns}
    lines = [titles, *([cell(kinds[name], row[name]) for name in columns] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    is_number = [any(type(row[name]) in (int, float) for row in rows) for name in columns]
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
        for widest in range(min(max(widths), room), NARROWEST_WRAPPED_COLUMN - 1, -1):
            widths = [min(width, widest) for width in widths]
            if sum(widths) <= room:
                break

    def aligned(cells: Sequence[str]) -> str:
        gaps = (" " * (width - cell_len(text)) for text, width in zip(cells, widths, strict=True))
        parts = zip(cells, gaps, is_number, strict=True)
        return "  ".join(gap + text if right else text + gap for text, gap, right in parts).rstrip()

    output = [click.style(aligned(lines[0]), bold=True)]
    for cells in lines[1:]:
        pieces = (
            textwrap.wrap(text, width, subsequent_indent="  ") if len(text) > width else [text]
            for text, width in zip(cells, widths, strict=True)
        )
        output += map(aligned, zip_longest(*pieces, fillvalue=""))
    click.echo("\n".join(output))
